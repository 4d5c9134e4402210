#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| driftgate::properties::settings_load_or_are_refused(
    text
));
