#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| driftgate::properties::pointer_names_only_a_hash(text));
