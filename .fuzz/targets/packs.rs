#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| driftgate::properties::packs_and_deltas_are_read_safely(
    text
));
