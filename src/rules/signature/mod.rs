//! `[[signature]]` rules: objects that carry a hash of their own members, and so show an edit.
//!
//! Such an object is called an envelope. `settings` names its keys, and `check` looks for
//! envelopes in a document. `envelope` verifies one of them, with `canonical` for the length and
//! the hash of the text that was signed.

mod canonical;
mod check;
mod envelope;
mod settings;

use std::sync::Arc;

use self::check::SignatureChecker;
pub use self::settings::SignatureSettings;
use super::context::{Context, RuleSettings};
use super::info::RuleInfo;
use super::rule::{FileContext, Rule};
use super::traversal::Checker;
use super::words::Word;
use crate::error::Result;
use crate::finding::{Code, Severity};
use crate::settings::SettingsFile;

#[derive(Debug)]
pub struct Signature {
    info: RuleInfo,
    settings: SignatureSettings,
    mismatch: Arc<Code>,
}

impl RuleSettings for SignatureSettings {
    fn load(self, file: &Arc<SettingsFile>, context: &mut Context) -> Result<()> {
        let info = RuleInfo { about: self.about.clone(), ..context.info(file, &self.id)? };
        if self.when.value.is_empty() || self.signed.is_empty() || self.length.is_empty() {
            let cause = "the rule's `when`, `signed` or `length` is empty";
            return Err(file.origin(&self.id).error(cause, "Fill it in."));
        }
        let fills = [
            ("{help}", file.non_blank("help", &self.help)?),
            ("{marker}", &self.when.value),
            ("{flag}", &self.block.flag),
        ];
        let mismatch = context.registry.code(&info.id, "mismatch", &fills)?;
        context.rules.push(Box::new(Signature { info, settings: self, mismatch }));
        Ok(())
    }
}

impl Signature {
    fn is_off(&self) -> bool {
        self.mismatch.severity == Severity::Off
    }
}

impl Rule for Signature {
    fn info(&self) -> &RuleInfo {
        &self.info
    }

    /// Honest envelopes are common, so a rule that is off must not have them parsed.
    fn words(&self) -> Vec<Word> {
        if self.is_off() { Vec::new() } else { vec![Word::exact(&self.settings.when.value)] }
    }

    fn checker<'a>(&'a self, file: FileContext<'a>) -> Box<dyn Checker + 'a> {
        Box::new(SignatureChecker::new(self, file))
    }

    fn summary(&self) -> String {
        format!("Verifies the signature of each `{}` envelope", self.settings.when.value)
    }
}
