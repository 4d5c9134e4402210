//! Turns `file:` URIs into locations, and back.
//!
//! One file has many URIs: `c++` and `c%2B%2B`, `file:/a` and `file://localhost/a`, `c:` and `C:`.
//! So the server compares locations, and answers each editor in that editor's own spelling.

use std::path::{Component, Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use percent_encoding::percent_decode_str;

use crate::disk::with_slashes;
use crate::report::encode_path;

/// Returns `None` unless the URI names a file.
pub fn location_of(uri: &str) -> Option<PathBuf> {
    let rest = strip_prefix_in_any_case(uri, "file:")?;
    let local_hosts = ["//localhost", "//"].into_iter();
    let mut paths = local_hosts.filter_map(|host| strip_prefix_in_any_case(rest, host));
    // Any other host stays in the path, where Windows takes it for a network share.
    let path = paths.find(|path| path.starts_with('/')).unwrap_or(rest);
    let mut path = Vec::from_iter(percent_decode_str(path));
    if cfg!(windows) && matches!(path[..], [b'/', _, b':', ..]) {
        path.remove(0);
    }
    Some(without_dot_segments(&path.into_path_buf_lossy()))
}

pub fn uri_of(location: &Path) -> String {
    let path = with_slashes(dunce::simplified(location));
    format!("file:///{}", encode_path(path.trim_start_with(|sign| sign == '/')))
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// In a URI, `..` drops the name before it, even if that is a symbolic link.
fn without_dot_segments(path: &Path) -> PathBuf {
    let mut location = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            location.pop();
        } else {
            location.push(component);
        }
    }
    location
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{location_of, uri_of};

    #[test]
    fn every_spelling_gives_one_location() {
        let location = Path::new("/c++/é.json");
        for uri in [
            &uri_of(location),
            "file:///c++/é.json",
            "FILE:/c%2b%2B/%C3%A9.json",
            "file://localhost/c++/./x/../é.json",
        ] {
            assert_eq!(location_of(uri).as_deref(), Some(location), "{uri}");
        }
        assert_eq!(location_of("untitled:Untitled-1"), None);
    }
}
