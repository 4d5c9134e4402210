//! The folders that a repository's objects may be in.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

const PATH_SEPARATOR: u8 = if cfg!(windows) { b';' } else { b':' };

/// The repository's own folder, then each that it borrows from, however indirectly.
pub(super) fn object_folders(own: &Path) -> Vec<PathBuf> {
    // During `pre-receive`, the first variable names a temporary folder with the pushed objects,
    // and the second names the repository's own.
    let mut folders =
        vec![env::var_os("GIT_OBJECT_DIRECTORY").map_or_else(|| own.to_owned(), PathBuf::from)];
    let named = env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").unwrap_or_default();
    folders.extend(split_paths(named.as_encoded_bytes(), PATH_SEPARATOR));

    let mut seen = HashSet::new();
    let mut position = 0;
    while let Some(folder) = folders.get(position).cloned() {
        let listed = std::fs::read(folder.join("info/alternates")).unwrap_or_default();
        // A relative path starts at the folder that lists it. Git skips a folder that is gone.
        let borrowed = split_paths(&listed, b'\n')
            .into_iter()
            .flat_map(|path| folder.join(path).canonicalize());
        folders.extend(borrowed.filter(|folder| seen.insert(folder.clone())));
        position += 1;
    }
    folders
}

/// Splits a list of paths. An entry may be a comment, or be quoted as in C so that it can hold
/// the separator.
fn split_paths(mut list: &[u8], separator: u8) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    while !list.is_empty() {
        let plain = &list[..list.find_byte(separator).unwrap_or(list.len())];
        let quoted =
            list.starts_with(b"\"").then(|| gix_quote::ansi_c::undo(list.as_bstr()).ok()).flatten();
        let (entry, length) = quoted.unwrap_or((plain.as_bstr().into(), plain.len()));
        if !matches!(plain, [] | [b'#', ..]) {
            paths.push(entry.to_path_lossy().into_owned());
        }
        list = list.get(length + 1..).unwrap_or_default();
    }
    paths
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::split_paths;

    #[test]
    fn entries_may_be_quoted_or_comments() {
        for (list, separator, expected) in [
            ("/a:/b", b':', &["/a", "/b"][..]),
            (r#""/a:b/\"c":/d"#, b':', &["/a:b/\"c", "/d"]),
            ("# note\n\n../a\n", b'\n', &["../a"]),
            ("", b':', &[]),
        ] {
            assert_eq!(
                split_paths(list.as_bytes(), separator),
                Vec::from_iter(expected.iter().map(PathBuf::from))
            );
        }
    }
}
