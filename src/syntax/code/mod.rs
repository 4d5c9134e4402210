//! Finds where source code writes a key, and which names its strings stand under.
//!
//! 1. [`excerpts`] takes the code out of a file. That is the whole file, the script blocks of a
//!    component or the cells of a notebook, and each [`Excerpt`] knows its way back to the file.
//! 2. The caller picks the names and strings that it wants to know about. With none, nothing is
//!    parsed.
//! 3. [`sites`] parses the excerpt (`tree`), runs the language's queries (`grammars`), and turns
//!    their captures into sites (`captures`). Where the grammar fails, `guess` says what a site
//!    may be. All of this counts against the [`Work`] that the file is allowed.
//!
//! Nothing here knows a rule. To add a language, write its query file and its row in `grammars`,
//! and give it its extensions in `input::kind`.

mod captures;
mod component;
mod excerpt;
mod expression;
mod grammars;
mod guess;
mod notebook;
mod punctuation;
mod site;
mod spelling;
mod tree;
mod work;

use self::captures::Captures;
pub use self::excerpt::Excerpt;
use self::grammars::Grammar;
pub use self::guess::Guess;
pub use self::site::{Section, Site};
pub use self::spelling::unquoted;
pub use self::work::Work;
use super::Problem;
use crate::input::Program;
use crate::location::Span;

/// The pieces of code in a file, each of which is parsed by itself.
pub fn excerpts(program: Program, text: &[u8]) -> Vec<Excerpt<'_>> {
    match program {
        Program::Plain(language) => vec![Excerpt::verbatim(language, text, 0..text.len())],
        Program::Component => component::scripts(text),
        Program::Notebook => notebook::cells(text),
    }
}

pub struct Sites {
    pub parsed: Vec<Site>,
    /// The wanted spans in code that the grammar could not parse. They may be in `parsed` too.
    pub guessed: Vec<Guess>,
    /// The comments that hold a wanted span.
    pub comments: Vec<Span>,
}

/// What the code does with the `wanted` spans. Each comes with the section of the queries that
/// can tell, and they are sorted by their start and then by their end.
pub fn sites(excerpt: &Excerpt, wanted: &[(Span, Section)], work: &Work) -> Result<Sites, Problem> {
    let text = excerpt.text();
    let grammar = Grammar::of(excerpt.language).ok_or(Problem::Expected("a known language"))?;
    let tree = tree::parse(grammar, text, work)?;
    let mut captures = Captures::new(grammar, text, wanted);
    for section in [Section::Writes, Section::Strings] {
        captures.run_query(&tree, section, work)?;
    }
    let guessed = guess::in_unparsed_code(&tree, text, captures.wanted_outside_comments());
    Ok(Sites { comments: captures.comments(), parsed: captures.into_sites(), guessed })
}
