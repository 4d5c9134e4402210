//! Compressed and rotated files.

use std::io::Write;

use crate::support::{EMITTED, Repo, UNREADABLE, column, fresh, old};

pub const EXTENSIONS: [&str; 4] = ["gz", "zst", "xz", "bz2"];

pub fn compress(extension: &str, bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    match extension {
        "gz" => {
            flate2::write::GzEncoder::new(&mut packed, flate2::Compression::fast()).write_all(bytes)
        }
        "bz2" => {
            bzip2::write::BzEncoder::new(&mut packed, bzip2::Compression::fast()).write_all(bytes)
        }
        "xz" => liblzma::write::XzEncoder::new(&mut packed, 0).write_all(bytes),
        _ => {
            let mut context = zstd_safe::CCtx::create();
            context.set_parameter(zstd_safe::CParameter::ChecksumFlag(true)).unwrap();
            packed.reserve(zstd_safe::compress_bound(bytes.len()));
            context.compress2(&mut packed, bytes).unwrap();
            Ok(())
        }
    }
    .unwrap();
    packed
}

#[test]
fn every_member_of_a_stream_is_read() {
    let start: String = (0..9000).map(fresh).collect();
    for extension in EXTENSIONS {
        let members = [&start, &old(1)].map(|text| compress(extension, text.as_bytes()));
        let repo = Repo::new();
        repo.write(format!("a.JSONL.2.{extension}"), members.concat()).stage();
        for command in ["check", "check --staged"] {
            assert_eq!(column(&repo.expect(command, &[EMITTED]), "line"), [9001]);
        }
    }
}

#[test]
fn the_first_bytes_tell_compression_under_any_name() {
    let repo = Repo::new();
    for (number, extension) in (0..).zip(EXTENSIONS) {
        let packed = compress(extension, old(number).as_bytes());
        repo.write(format!("{number}.json"), &packed).write(format!("{number}.log.gz"), &packed);
    }
    repo.write("plain.jsonl.xz", old(9)).stage();
    for command in ["check", "check --staged"] {
        repo.expect(command, &[EMITTED; 9]);
    }
}

#[test]
fn layers_are_undone_up_to_the_limit() {
    let repo = Repo::new();
    let mut bytes = old(1).into_bytes();
    for extension in EXTENSIONS.repeat(2) {
        bytes = compress(extension, &bytes);
        repo.write("a.jsonl", &bytes).expect("check", &[EMITTED]);
    }
    let findings = repo.write("a.jsonl", compress("gz", &bytes)).expect("check", &[UNREADABLE]);
    assert!(findings[0]["message"].as_str().unwrap().contains("8 layers"));
}

#[test]
fn the_ratios_of_layers_do_not_multiply() {
    let padded = [compress("gz", fresh(1).as_bytes()), vec![0; 5 << 20]].concat();
    let findings =
        Repo::new().write("a.jsonl", compress("zst", &padded)).expect("check", &[UNREADABLE]);
    assert!(findings[0]["message"].as_str().unwrap().contains("expands past the limit"));
}

#[test]
fn zeros_and_streams_of_another_format_may_follow_a_stream() {
    let streams = EXTENSIONS.map(|extension| compress(extension, old(1).as_bytes()));
    let bytes = [streams.join(&[0; 5][..]), vec![0; 100_000]].concat();
    Repo::new().write("a.jsonl.gz", bytes).expect("check", &[EMITTED; 4]);
}

#[test]
fn a_frame_may_have_the_longest_window() {
    let last_raw_block = (old(1).len() << 3 | 1).to_le_bytes();
    let frame = [b"\x28\xb5\x2f\xfd\0\xa8", &last_raw_block[..3], old(1).as_bytes()].concat();
    let repo = Repo::new();
    repo.write("a.jsonl.zst", frame).expect("check", &[EMITTED]);
    if cfg!(target_os = "linux") {
        let run = repo.sh("ulimit -v 600000; RAYON_NUM_THREADS=1 driftgate check");
        assert!(run.status == 2 && run.stderr.contains("out of memory"), "{run:?}");
    }
}

#[test]
fn compression_that_has_no_decoder_does_not_pass() {
    Repo::new().write("a.log", b"\x04\x22\x4d\x18\x64\x40").expect("check", &[UNREADABLE]);
}

#[test]
fn a_skippable_frame_and_an_empty_file_hide_nothing() {
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab";
    let frames = [skippable, &compress("zst", old(1).as_bytes())[..], skippable].concat();
    Repo::new().write("a.json.zst", frames).write("b.jsonl.gz", "").expect("check", &[EMITTED]);
}

#[test]
fn a_damaged_stream_is_unreadable() {
    let repo = Repo::new();
    for extension in EXTENSIONS {
        let whole = compress(extension, (0..50).map(fresh).collect::<String>().as_bytes());
        let mut flipped = whole.clone();
        flipped[whole.len() - 3] ^= 1;
        let with_tail = [&whole, old(1).as_bytes()].concat();
        for bytes in [&whole[..whole.len() - 9], &flipped, &with_tail, b"\0\0\0\0 lost start"] {
            let name = format!("a.jsonl.{extension}");
            repo.write(&name, bytes).expect(&format!("check {name}"), &[UNREADABLE]);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_bomb_is_refused_in_little_memory() {
    // Each block of four bytes stands for 128 KiB of spaces.
    let bomb = [&b"\x28\xb5\x2f\xfd\0\x38"[..], &b"\x02\0\x10 ".repeat(80_000)].concat();
    let repo = Repo::new();
    repo.write("a.json.zst", &bomb).write("b.jsonl.zst", &bomb);
    let run = repo.sh("ulimit -v 600000; RAYON_NUM_THREADS=1 driftgate check --format short");
    assert_eq!(run.stdout.matches("expands past the limit").count(), 2, "{run:?}");
}

#[test]
fn a_pin_on_a_compressed_log_covers_all_of_it() {
    for name in ["a.jsonl.gz", "a.jsonl.1"] {
        let repo = Repo::new();
        repo.write(name, compress("gz", old(1).as_bytes()));
        repo.run(&format!("freeze {name} --reason evidence")).succeeds();
        repo.expect("check", &[]);
        let grown = [old(1), old(2)].map(|text| compress("gz", text.as_bytes())).concat();
        repo.write(name, grown).expect("check", &["frozen/changed"]);
    }
}

#[test]
fn a_stream_that_was_appended_to_a_plain_log_does_not_pass() {
    let repo = Repo::new();
    for extension in ["gz", "xz"] {
        let stream = compress(extension, old(1).repeat(20).as_bytes());
        repo.write("a.log", [b"started\n", &stream[..]].concat());
        assert_eq!(column(&repo.expect("check", &[UNREADABLE]), "line"), [2]);
    }
}
