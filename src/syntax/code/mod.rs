//! Finds where source code writes a key, and which names its strings stand under.

mod captures;
mod expression;
mod grammars;
mod site;
mod spelling;
mod tree;
mod work;

use self::captures::Captures;
use self::grammars::Grammar;
pub use self::site::{Section, Site};
pub use self::spelling::unquoted;
use self::work::Work;
use super::Problem;
use crate::input::Language;
use crate::location::Span;

/// What the code does with the `wanted` spans, which are in order.
pub fn sites(
    language: Language,
    text: &[u8],
    wanted: &[(Span, Section)],
) -> Result<Vec<Site>, Problem> {
    let grammar = Grammar::of(language).ok_or(Problem::Expected("a known language"))?;
    let work = Work::for_file(text);
    let tree = tree::parse(grammar, text, &work)?;
    let mut captures = Captures::new(grammar, text, wanted);
    for section in [Section::Writes, Section::Strings] {
        captures.run_query(&tree, section, &work)?;
    }
    Ok(captures.into_sites())
}
