#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| oracles::prefilter_changes_nothing(text));
