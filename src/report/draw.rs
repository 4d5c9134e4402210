//! Draws findings and errors with miette.
//!
//! miette panics past column 65,535, prints a line whole however long, and passes
//! control characters through. So it is only ever shown a short, escaped window,
//! and told the window's true line and column.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, Severity, SourceCode, SourceSpan, SpanContents,
};

use crate::engine::Judged;
use crate::error::Error;
use crate::escape;
use crate::location::{Citation, Location};

const MESSAGE_INDENT: usize = "  x ".len();

/// Whether the output has colour, and how wide it may be.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub has_color: bool,
    pub width: usize,
    is_terminal: bool,
}

impl Style {
    pub fn of(stream: &impl IsTerminal, has_color: bool) -> Self {
        let columns = stream.is_terminal().then(terminal_size::terminal_size).flatten();
        Self {
            has_color,
            is_terminal: columns.is_some(),
            width: columns.map_or(100, |(width, _)| usize::from(width.0).clamp(40, 120)),
        }
    }

    /// Wraps a line for a terminal, which would otherwise break it within a word. In a log the line
    /// stays whole, so that a search finds it.
    pub(super) fn fit(self, line: &str, indent: usize) -> String {
        let line = escape::terminal(line);
        if self.is_terminal { wrap(&line, self.width - indent) } else { line.into_owned() }
    }

    fn wrap_help(self, help: &str) -> String {
        wrap(help, self.width - "  help: ".len())
    }

    fn draw(self, out: &mut dyn Write, panel: &Panel) -> io::Result<()> {
        let theme = if self.has_color {
            GraphicalTheme::unicode()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        let handler =
            GraphicalReportHandler::new_themed(theme).with_links(false).with_context_lines(0);
        // `wrap` has done the wrapping, as miette would break up a command.
        let handler = handler.with_width(self.width).with_break_words(false).with_wrap_lines(false);
        let mut text = String::new();
        handler.render_report(&mut text, panel).map_err(io::Error::other)?;
        out.write_all(text.as_bytes())
    }
}

pub(super) fn write_finding(
    out: &mut dyn Write,
    finding: &Judged,
    help: Option<&str>,
    style: Style,
) -> io::Result<()> {
    let own = Window::new(&finding.path, &finding.location, &finding.code.label);
    let cited =
        finding.details().and_then(|details| details.citation.as_deref()).and_then(Window::cited);
    let mut message = super::headline(finding).into_owned();
    if own.is_none() {
        message = format!("{}: {message}", escape::path(&finding.path));
    }
    let panel = Panel {
        code: Some(finding.code.name.clone()),
        severity: super::level(finding, [Severity::Error, Severity::Warning, Severity::Advice]),
        message: style.fit(&message, MESSAGE_INDENT),
        help: help.map(|help| style.wrap_help(help)),
        window: None,
        related: None,
    };
    let panel = match (own, cited) {
        (Some(own), Some(cited)) => {
            let related =
                Panel::plain(Severity::Advice, "the setting that this change brings", Some(cited));
            Panel { window: Some(own), related: Some(Box::new(related)), ..panel }
        }
        (own, cited) => Panel { window: own.or(cited), ..panel },
    };
    style.draw(out, &panel)
}

pub(super) fn write_note(
    out: &mut dyn Write,
    note: &crate::engine::Note,
    style: Style,
) -> io::Result<()> {
    style.draw(
        out,
        &Panel::plain(
            Severity::Advice,
            &style.fit(&note.message, MESSAGE_INDENT),
            note.citation.as_ref().and_then(Window::cited),
        ),
    )
}

pub fn write_error(out: &mut dyn Write, error: &Error, style: Style) -> io::Result<()> {
    let window = error.citation.as_deref().and_then(Window::cited);
    style.draw(
        out,
        &Panel {
            help: Some(style.wrap_help(&error.remedy)),
            ..Panel::plain(Severity::Error, &style.fit(&error.cause, MESSAGE_INDENT), window)
        },
    )
}

/// Wraps text at spaces. What is in backticks stays on one line, so that it can be copied. No line
/// starts with `::`, which a CI runner would take for a command.
pub fn wrap(help: &str, width: usize) -> String {
    const KEPT_SPACE: &str = "\u{a0}";
    let options = textwrap::Options::new(width).break_words(false);
    let options = options
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let fill = |line: &str| {
        let line =
            escape::terminal(&line.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
        let parts = line.split('`').zip([" ", KEPT_SPACE].into_iter().cycle());
        let parts: Vec<_> = parts.map(|(part, space)| part.replace(' ', space)).collect();
        textwrap::fill(&parts.join("`"), &options).replace(KEPT_SPACE, " ")
    };
    Vec::from_iter(help.trim().lines().map(fill)).join("\n").replace("\n::", " ::")
}

/// One finding, note or error, in the shape that miette draws.
#[derive(Debug)]
struct Panel {
    code: Option<String>,
    severity: Severity,
    message: String,
    help: Option<String>,
    window: Option<Window>,
    related: Option<Box<Panel>>,
}

impl Panel {
    /// The caller has already escaped `message`.
    fn plain(severity: Severity, message: &str, window: Option<Window>) -> Self {
        Self {
            code: None,
            severity,
            message: message.to_owned(),
            help: None,
            window,
            related: None,
        }
    }
}

impl Display for Panel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Panel {}

impl Diagnostic for Panel {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.code.as_ref()?))
    }

    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.window.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(self.window.as_ref()?.label.clone())))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(std::iter::once(self.related.as_deref()? as &dyn Diagnostic)))
    }
}

/// The part of one line that is shown, with the label that points into it.
#[derive(Debug)]
struct Window {
    path: String,
    line: usize,
    column: usize,
    text: String,
    label: LabeledSpan,
}

impl Window {
    fn cited(citation: &Citation) -> Option<Self> {
        Self::new(&citation.path, &citation.location, &citation.label)
    }

    fn new(path: &[u8], location: &Location, label: &str) -> Option<Self> {
        let excerpt = location.excerpt.as_ref()?;
        // The line is escaped from its start each time. Escaping the marked part by itself would
        // miss a `##[` that begins before the mark and ends inside it.
        let shown =
            |end: usize| escape::terminal(&excerpt.text[..end].replace('\t', " ")).into_owned();
        let marked = shown(excerpt.marked().start).len()..shown(excerpt.marked().end).len();
        let mut text = shown(excerpt.text.len());
        // miette draws no label past the end of a line.
        if marked.start == text.len() {
            text.push(' ');
        }
        let label = LabeledSpan::at(marked, label);
        Some(Self {
            path: escape::path(path),
            line: location.line,
            column: location.column as usize,
            text,
            label,
        })
    }
}

impl SourceCode for Window {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = SourceSpan::from(0..self.text.len());
        let (line, column) = (self.line - 1, self.column - 1);
        Ok(Box::new(MietteSpanContents::new_named(
            self.path.clone(),
            self.text.as_bytes(),
            whole,
            line,
            column,
            1,
        )))
    }
}
