//! Visits the values of a document that hold one of the rules' words, and hands them to the checks.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bstr::ByteSlice;

use super::{Checker, Goal, Spotted};
use crate::document::{
    Digester, Document, Kind, Problem, RawOffsets, SyntaxError, Value, combine, digest_bytes,
    fragments,
};
use crate::finding::{Code, Digest, Finding};
use crate::location::Span;

/// A longer key is cut in pointers, or one huge key could be repeated in every finding below it.
const LONGEST_POINTER_KEY: usize = 1024;

/// One step down from a container.
pub(super) struct Step<'a> {
    pub container: Value<'a>,
    /// Absent in an array.
    pub key: Option<Cow<'a, [u8]>>,
    index: usize,
}

impl Step<'_> {
    pub fn is_under(&self, keys: &[impl AsRef<str>]) -> bool {
        keys.iter().any(|key| self.key.as_deref() == Some(key.as_ref().as_bytes()))
    }
}

pub(super) struct Walk<'a> {
    pub checker: Checker<'a>,
    pub document: &'a Document<'a>,
    /// From the root to the value being checked.
    pub trail: Vec<Step<'a>>,
    pub contents: Digester<'a>,
    pub remainders: Digester<'a>,
    /// Values that one check has answered for, so that one mistake gives one finding.
    pub judged: HashSet<usize>,
    /// Rows whose category a loader's check has answered for.
    pub judged_categories: HashSet<usize>,
    /// The tokens that each table has listed so far.
    pub listed: HashSet<(usize, &'a str)>,
    /// Whether a describing map has a rule's flag. It may repeat the field any number of times.
    pub flagged: HashMap<(usize, &'a str), bool>,
    pub spotted: Spotted,
    next_word: Option<usize>,
    depth_left: usize,
}

impl<'a> Walk<'a> {
    pub fn new(checker: Checker<'a>, document: &'a Document<'a>, depth_left: usize) -> Self {
        Self {
            checker,
            document,
            trail: Vec::new(),
            contents: Digester::default(),
            remainders: Digester::omitting(&checker.policy.omissions),
            judged: HashSet::new(),
            judged_categories: HashSet::new(),
            listed: HashSet::new(),
            flagged: HashMap::new(),
            spotted: Vec::new(),
            next_word: checker.next_word(document.text(), 0),
            depth_left,
        }
    }

    pub fn run(mut self) -> Result<Spotted, SyntaxError> {
        for root in self.document.roots() {
            if self.has_word(root.extent()) {
                self.visit(root)?;
            }
        }
        Ok(self.spotted)
    }

    /// Stretches must come in the order of their starts.
    fn has_word(&mut self, stretch: Span) -> bool {
        if self.next_word.is_some_and(|word| word < stretch.start) {
            self.next_word = self.checker.next_word(self.document.text(), stretch.start);
        }
        self.next_word.is_some_and(|word| word < stretch.end)
    }

    fn visit(&mut self, value: Value<'a>) -> Result<(), SyntaxError> {
        match (value.kind(), self.checker.goal) {
            (Kind::Object, Goal::Offences) => {
                self.check_slots(value);
                self.check_row_with_token(value);
            }
            (Kind::Object, Goal::Twins(removed)) => self.check_twin(value, removed),
            (Kind::String, _) => return self.visit_string(value),
            _ => {}
        }
        let members = value.members().map(|(key, child)| (Some(key), child));
        for (index, (key, child)) in
            members.chain(value.items().map(|child| (None, child))).enumerate()
        {
            let key_has_word = key.is_some_and(|key| self.has_word(key.extent()));
            let child_has_word = self.has_word(child.extent());
            if !key_has_word && !child_has_word {
                continue;
            }
            self.trail.push(Step { container: value, key: key.and_then(Value::text), index });
            if let (Some(key), true, Goal::Offences) = (key, key_has_word, self.checker.goal) {
                self.check_retired(key, child);
                self.check_keyed_row(key, child);
            }
            if child_has_word {
                self.visit(child)?;
            }
            self.trail.pop();
        }
        Ok(())
    }

    fn visit_string(&mut self, string: Value<'a>) -> Result<(), SyntaxError> {
        let text = string.text().unwrap_or_default();
        if self.checker.seeks_offences() {
            self.check_token_use(string, &text);
        }
        // Brackets alone, as in ASCII art, hold nothing and should not count as nesting.
        if !text.contains(&b'"') {
            return Ok(());
        }
        let at_string = |error| SyntaxError { span: string.span(), ..error };
        // Being in a string counts as a level, or strings in strings would have no limit.
        let too_deep = || SyntaxError { problem: Problem::TooDeep, span: string.span() };
        let depth_left =
            self.depth_left.checked_sub(self.trail.len().max(1)).ok_or_else(too_deep)?;
        let mut offsets = RawOffsets::new(string.raw());
        for fragment in fragments(&text, depth_left) {
            let (offset, document) = fragment.map_err(at_string)?;
            let checker = Checker { loader: None, ..self.checker };
            let mut inside = Walk::new(checker, &document, depth_left).run().map_err(at_string)?;
            inside.sort_by_key(|(span, _)| span.start);
            for (span, mut finding) in inside {
                let mut marked = string.span();
                if string.is_verbatim() {
                    let start = marked.start + offsets.advance_to(offset + span.start);
                    marked = start..marked.start + offsets.clone().advance_to(offset + span.end);
                }
                const NOTE: &str = " (in JSON held in a string)";
                if !finding.message.ends_with(NOTE) {
                    finding.message += NOTE;
                }
                finding.pointer = self.pointer();
                self.spotted.push((marked, finding));
            }
        }
        Ok(())
    }

    /// The step into the container that the last step leaves from.
    pub fn step_above(&self) -> Option<&Step<'a>> {
        self.trail.iter().nth_back(1)
    }

    /// Runs a check on a member that the walk has not stepped into.
    pub fn inside<T>(
        &mut self,
        container: Value<'a>,
        key: Value<'a>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.trail.push(Step { container, key: key.text(), index: 0 });
        let result = check(self);
        self.trail.pop();
        result
    }

    /// Records a finding that points where the trail ends.
    pub fn report(
        &mut self,
        code: &Arc<Code>,
        marked: Value<'a>,
        record: Digest,
        message: String,
    ) -> &mut Finding {
        let kind = combine(
            digest_bytes(code.name.as_bytes()),
            digest_bytes(&marked.text().unwrap_or_default()),
        );
        let finding = Finding {
            path: self.checker.path.into(),
            pointer: self.pointer(),
            ..Finding::new(code, message, combine(kind, record))
        };
        &mut self.spotted.push_mut((marked.span(), finding)).1
    }

    fn pointer(&self) -> String {
        let mut pointer = String::new();
        for step in &self.trail {
            pointer.push('/');
            let Some(key) = &step.key else {
                pointer += &step.index.to_string();
                continue;
            };
            for character in key.chars().take(LONGEST_POINTER_KEY) {
                match character {
                    '~' => pointer += "~0",
                    '/' => pointer += "~1",
                    _ => pointer.push(character),
                }
            }
        }
        pointer
    }
}
