#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| driftgate::properties::pointers_are_read_exactly(text));
