//! The short list of files that are not read, and the names that tell them.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::name::{Name, file_name};

/// Why a file is not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    Media,
    Font,
    Archive,
    Database,
    Compiled,
    OtherLanguage,
    Patch,
    Test,
    Excluded,
    Binary,
    PointerOrEncrypted,
}

/// An extension that programs also use for text, such as `bin` or `dat`, does not belong here.
const EXTENSIONS: &[(Skip, &str)] = &[
    (
        Skip::Media,
        "png jpg jpeg gif webp avif heic bmp ico icns tif tiff svg svgz psd xcf eps exr dds pdf \
         mp3 wav flac ogg opus aac m4a aiff mid mp4 m4v mov avi mkv webm mpg mpeg wmv flv \
         3gp 3g2 3ds 3mf glb fbx blend",
    ),
    (Skip::Font, "ttf ttc otf woff woff2 eot pfb"),
    (
        Skip::Archive,
        "zip tar tgz tbz tbz2 txz tzst 7z rar cab cpio iso dmg deb rpm msi apk jar war aar whl \
         egg gem crate nupkg docx xlsx pptx odt ods odp epub",
    ),
    (
        Skip::Database,
        "sqlite sqlite3 db duckdb mdb accdb parquet orc feather h5 hdf5 npy npz \
         safetensors gguf onnx",
    ),
    (Skip::Compiled, "o a so dylib dll exe lib pdb rlib class dex pyc pyo pyd wasm beam mo"),
    (
        Skip::OtherLanguage,
        "rs c h cc cpp cxx hh hpp hxx cu m mm cs fs vb java kt kts scala groovy gradle clj cljs \
         swift dart zig nim rb php pl pm lua r jl hs ml mli ex exs erl elm lisp el scm tcl f90 \
         asm sol pyx pxd coffee sh bash zsh fish ps1 psm1 bat cmd awk vim nix tf bzl cmake mk \
         proto thrift graphql gql css scss sass less",
    ),
    (Skip::Patch, "patch diff rej"),
];

/// Source code that has no extension.
const BUILD_FILES: &[&str] = &[
    "Makefile",
    "GNUmakefile",
    "Dockerfile",
    "Containerfile",
    "justfile",
    "Jenkinsfile",
    "Rakefile",
    "Gemfile",
];

static BY_EXTENSION: LazyLock<HashMap<&[u8], Skip>> = LazyLock::new(|| {
    let entries_of = |&(skip, list): &(Skip, &'static str)| {
        list.split(' ').map(move |extension| (extension.as_bytes(), skip))
    };
    EXTENSIONS.iter().flat_map(entries_of).collect()
});

impl Skip {
    /// Why a file of no known kind is skipped without being opened, if it is.
    pub fn by_name(path: &[u8]) -> Option<Self> {
        let name = file_name(path);
        if BUILD_FILES.iter().any(|listed| name.eq_ignore_ascii_case(listed.as_bytes())) {
            return Some(Self::OtherLanguage);
        }
        BY_EXTENSION.get(&*Name::of(name).extension).copied()
    }

    /// Tells `--verbose` that the file is skipped.
    pub fn log(self, path: &[u8]) {
        log::info!("skipped {}: {self}", path.as_bstr());
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Media => "an image or other media",
            Self::Font => "a font",
            Self::Archive => "an archive",
            Self::Database => "a database or a model",
            Self::Compiled => "compiled code",
            Self::OtherLanguage => "source code in a language that driftgate does not parse",
            Self::Patch => "a patch",
            Self::Test => "a test",
            Self::Excluded => "excluded",
            Self::Binary => "binary, and its name does not say what it holds",
            Self::PointerOrEncrypted => "a Git LFS or git-annex pointer, or encrypted, and its name does not say what it holds",
        })
    }
}

/// Whether source code at this path is a test. Tests write old output on purpose.
pub fn is_test(path: &[u8]) -> bool {
    let mut parts = path.rsplit(|byte| *byte == b'/');
    let name = parts.next().unwrap_or_default();
    parts.any(|folder| matches!(folder, b"test" | b"tests" | b"testdata" | b"__tests__"))
        || name.starts_with(b"test_") && name.ends_with(b".py")
        || name == b"conftest.py"
        || ["_test.go", "_test.py"].iter().any(|ending| name.ends_with_str(ending))
        || name.split(|byte| *byte == b'.').skip(1).any(|part| matches!(part, b"test" | b"spec"))
}

#[cfg(test)]
mod tests {
    use super::Skip;

    #[test]
    fn only_the_extension_or_a_whole_name_skips_a_file() {
        for (path, expected) in [
            ("art/Logo.PNG", Some(Skip::Media)),
            ("data.tar.gz", Some(Skip::Archive)),
            ("data.7z", Some(Skip::Archive)),
            ("data.7Z.001", Some(Skip::Archive)),
            ("clip.3gp", Some(Skip::Media)),
            ("libz.so.1.3", Some(Skip::Compiled)),
            ("tools/Makefile", Some(Skip::OtherLanguage)),
            ("a.png/latest", None),
            ("a.png.tmp", None),
            ("plan-c", None),
            ("png", None),
            ("a.", None),
            ("a.bin", None),
            ("a.gz", None),
        ] {
            assert_eq!(Skip::by_name(path.as_bytes()), expected, "{path}");
        }
    }
}
