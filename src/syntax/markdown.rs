//! Reads the reason tables of a Markdown page as a document, and finds where the page has code.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::builder::Builder;
use super::{Document, ROW_KEYS};
use crate::location::Span;

pub struct Page {
    /// An array of rows for each table.
    pub tables: Document<'static>,
    code_blocks: Vec<Span>,
    inline_code: Vec<Span>,
}

impl Page {
    pub fn is_code_block(&self, at: usize) -> bool {
        is_in_any(&self.code_blocks, at)
    }

    pub fn is_inline_code(&self, at: usize) -> bool {
        is_in_any(&self.inline_code, at)
    }
}

/// The spans must be in order.
pub fn is_in_any(spans: &[Span], at: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
}

struct Cell {
    text: String,
    span: Span,
}

/// Reads the tables that have a token column and at least `fewest_columns` of [`ROW_KEYS`].
pub fn parse(text: &str, fewest_columns: usize) -> Page {
    let (mut code_blocks, mut inline_code) = (Vec::new(), Vec::new());
    let mut builder = Builder::default();
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let mut cell: Option<Cell> = None;
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        if matches!(event, Event::Code(_)) {
            inline_code.push(span.clone());
        }
        match (event, &mut cell) {
            (Event::Start(Tag::CodeBlock(_)), _) => code_blocks.push(span),
            (Event::Start(Tag::TableHead | Tag::TableRow), _) => rows.push(Vec::new()),
            (Event::Start(Tag::TableCell), _) => {
                cell = Some(Cell { text: String::new(), span: trim(text, span) });
            }
            (Event::Text(part) | Event::Code(part), Some(cell)) => cell.text += &part,
            (Event::End(TagEnd::TableCell), _) => {
                if let Some(row) = rows.last_mut() {
                    row.extend(cell.take());
                }
            }
            (Event::End(TagEnd::Table), _) => {
                add_table(&mut builder, &std::mem::take(&mut rows), fewest_columns, span);
            }
            _ => {}
        }
    }
    Page { tables: builder.finish(), code_blocks, inline_code }
}

fn trim(text: &str, span: Span) -> Span {
    let cell = text.get(span.clone()).unwrap_or_default();
    let start = span.start + cell.len() - cell.trim_start().len();
    start..start + cell.trim().len()
}

fn add_table(builder: &mut Builder, rows: &[Vec<Cell>], fewest_columns: usize, span: Span) {
    let Some((head, body)) = rows.split_first() else { return };
    let column_of =
        |key: &str| head.iter().position(|cell| cell.text.trim().eq_ignore_ascii_case(key));
    let columns: Vec<_> = ROW_KEYS.iter().filter_map(|key| Some((*key, column_of(key)?))).collect();
    if column_of(ROW_KEYS[0]).is_none() || columns.len() < fewest_columns {
        return;
    }
    builder.open_array(span.clone());
    for row in body {
        builder.open_object(row.first().map_or(span.clone(), |cell| cell.span.clone()));
        for (key, column) in &columns {
            let Some(cell) = row.get(*column) else { continue };
            builder.string(key, cell.span.clone());
            builder.string(cell.text.trim(), cell.span.clone());
        }
        builder.close();
    }
    builder.close();
}
