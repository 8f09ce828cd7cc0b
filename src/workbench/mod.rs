//! What the page's worker does for each request. It holds the data; the page gets only what it will draw.

mod describe;
mod export;
mod protocol;
mod rehearsal;
mod rows;

use std::rc::Rc;

pub use describe::catalogue;
pub use protocol::{Catalogue, FigureLayout, Reply, Request, typescript};
pub use rehearsal::rehearse;

use crate::base::parameters::Value;
use crate::base::{Pool, Problem, Result};
use crate::formats::Source;
use crate::pipeline::{Analysis, Cache, Demo, InputFile, Job, Screen, project};
use crate::present::{Block, Link, Plot, Selection, Table};
use crate::views::lessons;
use protocol::NamedBytes;

/// The current analysis, and the view of it that the page shows.
#[derive(Default)]
pub struct Workbench {
    cache: Rc<Cache>,
    analysis: Option<Analysis>,
    blocks: Vec<Block>,
}

impl Workbench {
    /// Answers a request; `files` are those that came with it.
    pub async fn handle(&mut self, request: Request, files: Vec<InputFile>, pool: &Pool) -> Reply {
        self.answer(request, files, pool).await.unwrap_or_else(|problem| Reply::Problem { problem })
    }

    async fn answer(&mut self, request: Request, files: Vec<InputFile>, pool: &Pool) -> Result<Reply> {
        Ok(match request {
            Request::Analyze { settings, review } => {
                let analysis = Analysis::run(Job { files, settings, review }, self.cache.clone(), pool).await?;
                Reply::Analyze { summary: describe::summary(self.analysis.insert(analysis), pool).await }
            }
            Request::Demo { name } => {
                let files = Demo::parse(&name).map_err(Problem::refusal)?.files();
                Reply::Demo { files: files.iter().map(|file| contents(&**file)).collect::<Result<_>>()? }
            }
            Request::Project => match files.iter().find(|file| project::is_project(&*file.source)) {
                None => Reply::Project { project: None },
                Some(file) => {
                    let Job { files, settings, review } = project::open(&*file.source)?;
                    let files = files.iter().map(|file| contents(&*file.source)).collect::<Result<_>>()?;
                    Reply::Project { project: Some(protocol::Project { id: file.id, files, settings, review }) }
                }
            },
            Request::View { screen, selection } => {
                self.blocks = self.view(&screen, &selection, pool).await?;
                Reply::View { blocks: self.blocks.iter().map(describe::block).collect() }
            }
            Request::Figure { block, viewport } => {
                let figure = (self.plot(block)?.figure)(&viewport);
                Reply::Figure { bytes: postcard::to_stdvec(&figure).expect("a figure is plain data") }
            }
            Request::Hint { block, pointer } => Reply::Hint { hint: (self.plot(block)?.hint)(pointer) },
            Request::Rows { block, query } => Reply::Rows { page: rows::page(self.table(block)?, &query) },
            Request::Search { text, selection } => Reply::Search { link: self.search(&text, &selection)? },
            Request::Export { what, selection } => Reply::Export { file: self.export(what, &selection, pool).await? },
        })
    }

    fn analysis(&self) -> Result<&Analysis> {
        self.analysis.as_ref().ok_or_else(|| Problem::refusal("Nothing has been analysed yet."))
    }

    async fn view(&self, screen: &str, selection: &Selection, pool: &Pool) -> Result<Vec<Block>> {
        let Ok(screen) = Screen::parse(screen) else { return Ok(lessons::blocks(selection, pool).await) };
        let blocks = self.analysis()?.view(screen, selection, pool).await;
        Ok(blocks.unwrap_or_else(|problem| vec![Block::Text(problem.to_string())]))
    }

    fn plot(&self, index: usize) -> Result<&Plot> {
        match self.blocks.get(index) {
            Some(Block::Plot(plot)) => Ok(plot),
            _ => Err(Problem::refusal("That figure is no longer shown.")),
        }
    }

    fn table(&self, index: usize) -> Result<&Table> {
        match self.blocks.get(index) {
            Some(Block::Table(table) | Block::Download(table)) => Ok(table),
            _ => self.plot(index).map(|plot| &plot.numbers),
        }
    }

    fn search(&self, text: &str, selection: &Selection) -> Result<Link> {
        let cohort = self.analysis()?.cohort(selection);
        let missing = || {
            let build = cohort.genome().build;
            Problem::refusal(format!(
                "\"{text}\" is not a gene, band, locus or sample here ({build}). Try EGFR, 9p21 or chr7:50-60Mb."
            ))
        };
        let place = cohort.genome().search(text).map(|locus| Link::default().zoomed(cohort.genome(), locus));
        place.or_else(|| cohort.sample(text.trim()).map(|sample| Link::sample(sample.name()))).ok_or_else(missing)
    }
}

fn contents(source: &dyn Source) -> Result<NamedBytes> {
    NamedBytes::written(source.name(), |bytes| std::io::copy(&mut source.open()?, bytes).map(drop))
}
