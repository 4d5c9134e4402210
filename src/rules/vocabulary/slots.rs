//! Checks slots: places in a record that must hold a member, whatever they hold.

use super::check::VocabularyChecker;
use super::settings::Slot;
use crate::finding::Violation;
use crate::rules::traversal::{Cursor, Sink, describe};
use crate::syntax::{Kind, MERGE_KEY, Value};

/// In a slot's path, this stands for each item of a list and each member of an object.
const EACH: &str = "*";

impl VocabularyChecker<'_> {
    pub(super) fn check_slots<'doc>(
        &mut self,
        record: Value<'doc>,
        cursor: &Cursor<'doc>,
        sink: &mut Sink,
    ) {
        for slot in &self.vocabulary.slots {
            let mut markers = record.get_all(&slot.when.key);
            if let Some(marker) = markers.find(|value| value.is_any_of(slot.when.value.as_slice()))
            {
                let way = Vec::new();
                SlotWalk { checker: self, slot, record, marker, way, cursor, sink }.follow(record);
            }
        }
    }
}

/// One step from a container to a value in it.
#[derive(Clone, Copy)]
enum Turn<'doc> {
    Key(Value<'doc>),
    Index(usize),
}

/// Follows the path of one slot through one record.
struct SlotWalk<'a, 'rule, 'doc> {
    checker: &'a mut VocabularyChecker<'rule>,
    slot: &'a Slot,
    record: Value<'doc>,
    /// The record's value that the slot's `when` asks for.
    marker: Value<'doc>,
    /// The steps taken so far, one for each part of the path.
    way: Vec<Turn<'doc>>,
    cursor: &'a Cursor<'doc>,
    sink: &'a mut Sink,
}

impl<'doc> SlotWalk<'_, '_, 'doc> {
    fn follow(&mut self, value: Value<'doc>) {
        // What stands here is not known, as in a template.
        if value.kind() == Kind::Alias {
            return;
        }
        let Some(part) = self.slot.path.get(self.way.len()) else {
            return self.require_member(value);
        };
        let is_each = part == EACH;
        for (key, child) in value.members().filter(|(key, _)| is_each || key.is(part)) {
            self.enter(Turn::Key(key), child);
        }
        if is_each {
            value
                .items()
                .enumerate()
                .for_each(|(index, item)| self.enter(Turn::Index(index), item));
        }
        let leads_on = if is_each {
            matches!(value.kind(), Kind::Array | Kind::Object)
        } else {
            value.get(part).is_some()
        };
        if !leads_on && !self.may_end_at(value) {
            self.report_dead_end(value, part);
        }
    }

    fn enter(&mut self, turn: Turn<'doc>, child: Value<'doc>) {
        self.way.push(turn);
        self.follow(child);
        self.way.pop();
    }

    fn require_member(&mut self, value: Value) {
        let vocabulary = self.checker.vocabulary;
        if value.text().is_none_or(|text| vocabulary.member(&text).is_none())
            && self.checker.claim(value)
            && let Some(found) = self.checker.unknown_token(value, self.cursor.digest(self.record))
        {
            self.report(found);
        }
    }

    /// Whether it is no fault that the path stops short at `value`.
    fn may_end_at(&self, value: Value) -> bool {
        // A key that stands alone in text shows nothing of the record's other members.
        let is_partly_known = value.get(MERGE_KEY).is_some()
            || value.is_open_ended()
            || self.way.is_empty() && self.cursor.fragment.is_some();
        let lacks_whole_place = self.way.is_empty() || value.kind() == Kind::Null;
        is_partly_known || lacks_whole_place && !self.slot.required
    }

    fn report_dead_end(&mut self, value: Value, part: &str) {
        let (marked, holder) = match self.way.last() {
            None => (value, format!("this {} record", describe(self.marker))),
            Some(Turn::Key(key)) => (*key, describe(*key)),
            Some(Turn::Index(_)) => (value, "this item".to_owned()),
        };
        // The record's other members may hold tokens too, so they are left to be judged.
        let is_first = if self.way.is_empty() {
            self.checker.claim_alone(value)
        } else {
            self.checker.claim(value)
        };
        if !is_first {
            return;
        }
        let vocabulary = self.checker.vocabulary;
        let is_last = self.way.len() + 1 == self.slot.path.len();
        let (id, verb) = (&vocabulary.info.id, if is_last { "be" } else { "hold" });
        let lack = match part {
            EACH => "is not a list, whose items".to_owned(),
            key => format!("has no `{key}`, which"),
        };
        let message = format!("{holder} {lack} must {verb} a token of the {id} vocabulary");
        let (code, record) = (&vocabulary.unknown_token, self.cursor.digest(self.record));
        let remedy =
            format!("Give the record its `{}`. {}", self.slot.path.join("."), code.help.remedy);
        self.report(vocabulary.violation(marked, code, record, message).with_remedy(remedy));
    }

    fn report(&mut self, mut found: Violation) {
        let mut pointer = self.cursor.pointer(&[]).to_string();
        let of_record = pointer.len();
        for turn in &self.way {
            match turn {
                Turn::Key(key) => pointer += &self.cursor.pointer(&[*key])[of_record..],
                Turn::Index(index) => pointer += &format!("/{index}"),
            }
        }
        found.pointer = pointer.into();
        self.sink.violations.push(found);
    }
}
