#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| oracles::scanner_agrees_with_serde(text));
