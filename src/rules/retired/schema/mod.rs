//! Tells which members of a document an OpenAPI description or a JSON Schema deprecates.
//!
//! A name alone does not say that. Here `status` is a finding in `{"grams": 5, "status": "lost"}`,
//! which looks like a parcel, and is none in `{"queue": "mail", "status": "done"}`:
//!
//! ```yaml
//! Parcel: { properties: { grams: {}, status: { deprecated: true } } }
//! Job: { properties: { queue: {}, status: {} } }
//! ```
//!
//! A schema is compiled once, when its rule is loaded:
//!
//! 1. [`read`] turns its files into a [`graph`], with the help of [`outline`], [`keywords`] and
//!    [`references`](crate::rules::references).
//! 2. [`forms`] folds in `$ref`, `allOf` and `oneOf`, with [`expand`] and [`merge`].
//! 3. [`names`] lists the deprecated names, which are the words that files are searched for.
//!
//! Where a document holds one of them, [`walk`] decides what the objects around it are. It scores
//! them with [`fit`], and finds the schemas worth scoring in an [`index`].

mod expand;
mod fit;
mod forms;
mod graph;
mod index;
mod keywords;
mod merge;
mod names;
mod outline;
mod read;
mod types;
mod walk;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use bstr::BString;
use typed_arena::Arena;

use self::expand::{MOST_STEPS, TooIntricate};
use self::forms::Forms;
use self::graph::{Graph, NodeId};
use self::index::MemberIndex;
pub use self::names::{DeprecatedName, Reach};
pub use self::read::Unenforced;
use self::read::{Contents, Position, Reader};
pub use self::walk::Fitter;
use crate::error::Result;
use crate::rules::references::{ReadFile, Resolver};
use crate::rules::source::Source;

#[derive(Debug)]
pub struct Schema {
    graph: Graph,
    forms: Forms,
    /// The schema that every document is taken for, if the rule points at one.
    root: Option<NodeId>,
    standalone: Vec<NodeId>,
    index: OnceLock<MemberIndex>,
    pub deprecated: BTreeMap<String, DeprecatedName>,
    pub unenforced: Unenforced,
    /// The source and the files that it refers to.
    pub paths: Vec<BString>,
}

impl Schema {
    /// `pointer` is what follows `#` in the rule's `source`.
    pub fn compile(
        source: Source,
        pointer: Option<&str>,
        read_file: &mut ReadFile,
    ) -> Result<Self> {
        let (setting, path) = (source.setting.clone(), source.file.path.clone());
        let (contents, root) = read_files(source, pointer, read_file)?;
        let Contents { mut graph, standalone, unenforced, paths } = contents;
        let forms = Forms::new(&mut graph, &standalone).map_err(|TooIntricate| {
            setting.error(
                format!("combining the schemas of `{path}` takes over {MOST_STEPS} steps"),
                "Shorten its longest chains of `allOf`, `oneOf` and `anyOf`, or list the retired \
                 keys under `field`.",
            )
        })?;
        let deprecated = names::deprecated_names(&graph, &forms, root);
        let index = OnceLock::new();
        Ok(Self { graph, forms, root, standalone, index, deprecated, unenforced, paths })
    }

    fn index(&self) -> &MemberIndex {
        self.index.get_or_init(|| MemberIndex::new(&self.graph, &self.forms, &self.standalone))
    }
}

/// Gives what the files hold, and the schema that the pointer leads to.
fn read_files(
    source: Source,
    pointer: Option<&str>,
    read_file: &mut ReadFile,
) -> Result<(Contents, Option<NodeId>)> {
    let (setting, path) = (source.setting.clone(), source.file.path.clone());
    let sources = Arena::new();
    let documents = Arena::new();
    let mut resolver = Resolver::new(&sources, &documents, read_file);
    let file = resolver.open(source)?;
    let roots: Vec<_> = resolver.roots(file).collect();
    let mut reader = Reader::new(resolver);
    roots.iter().for_each(|root| reader.add_outline(*root));
    reader.run()?;

    let Some(pointer) = pointer else {
        if !reader.has_schemas() && !roots.iter().any(|at| outline::names_its_version(at.value)) {
            return Err(setting.error(
                format!("`{path}` has no `properties`"),
                "Name the OpenAPI or JSON Schema file that holds them.",
            ));
        }
        return Ok((reader.finish(), None));
    };
    let target = roots.first().and_then(|root| reader.resolver.find_fragment(*root, pointer));
    let target = target.filter(|at| at.value.members().next().is_some()).ok_or_else(|| {
        setting.error(
            format!("`{path}` has no schema at `#{pointer}`"),
            "Correct the pointer, as in `#/components/schemas/User`.",
        )
    })?;
    let root = reader.add_schema(target, Position::default());
    reader.run()?;
    Ok((reader.finish(), Some(root)))
}
