#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| driftgate::properties::scanner_agrees_with_serde(text));
