use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use itertools::Itertools;

use crate::base::Settings;
use crate::base::parameters::{Control, Group, Parameter};
use crate::pipeline::{Demo, all_parameters};
use crate::present::Selection;
use crate::simulate;
use crate::views::lessons::LESSONS;

fn path(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).value_parser(value_parser!(PathBuf)).help(help)
}

fn name(options: impl IntoIterator<Item = (&'static str, &'static str)>) -> Arg {
    let options = options.into_iter().map(|(name, help)| PossibleValue::new(name).help(help));
    Arg::new("name").value_name("NAME").value_parser(PossibleValuesParser::new(options))
}

fn flag(title: &'static str, parameter: &Parameter) -> Arg {
    let flag = Arg::new(parameter.flag).long(parameter.flag).value_name("VALUE").allow_negative_numbers(true);
    let flag = flag.help(format!("{} [{}]", parameter.help, parameter.facts())).help_heading(title);
    let flag = flag.hide_short_help(parameter.is_advanced);
    match parameter.control {
        Control::List | Control::Assignments => flag.action(ArgAction::Append),
        Control::Switch => flag.num_args(0..=1).require_equals(false).default_missing_value("true"),
        _ => flag,
    }
}

fn flags(groups: Vec<Group>) -> Vec<Arg> {
    groups.iter().flat_map(|group| group.parameters.iter().map(|parameter| flag(group.title, parameter))).collect()
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write it as KEY=VALUE")
}

/// The whole command line.
pub fn command() -> Command {
    let common = [
        path("out", "DIR", "The folder to write to").required(true),
        Arg::new("threads")
            .long("threads")
            .value_name("N")
            .value_parser(value_parser!(u16).range(1..=1024))
            .help("The number of threads [default: all cores]"),
    ];
    let figures =
        Arg::new("figures").long("figures").value_name("FORMATS").value_delimiter(',').value_parser(["svg", "png"]);
    let figures = figures.help("Draw every figure, with its numbers as a table");
    let pick =
        Arg::new("pick").long("pick").value_name("KEY=VALUE").action(ArgAction::Append).value_parser(key_and_value);
    let pick = pick.help("Choose what figures show, as the page's menus do: sample=NAME, sort=cluster");
    let analysis = [
        figures.clone(),
        pick.clone(),
        Arg::new("case-report")
            .long("case-report")
            .value_name("SAMPLE")
            .action(ArgAction::Append)
            .help("Also write this sample's own report, into cases/"),
        Arg::new("deidentify")
            .long("deidentify")
            .action(ArgAction::SetTrue)
            .conflicts_with_all(["figures", "case-report"])
            .help("Write only coded segments, calls and a report: no names, sheet text or notes"),
        path("save-code-key", "FILE", "Also save which code of --deidentify stands for which sample"),
        path("save-project", "FILE", "Also save the inputs, parameters and edits as one project file"),
        path("save-reference", "FILE", "Also save the reference, to give with later samples"),
    ];
    let analysing = |command: Command| command.args(&common).args(&analysis).args(flags(all_parameters()));
    let files = Arg::new("files").value_name("FILE").num_args(1..).required(true).value_parser(value_parser!(PathBuf));
    let files = files.help("Data, sample sheets, positions, a reference or a project, or folders of them");
    let demos = name(Demo::ALL.iter().map(|demo| (demo.name(), demo.label()))).default_value(Demo::Kidney.name());
    let lesson =
        Command::new("lesson").about("Draw a lesson's figures").arg(name(LESSONS.iter().copied()).required(true));
    let simulate = Command::new("simulate").about("Write simulated chromosomes with their truth").args(&common);
    Command::new("karyolens")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(analysing(
            Command::new("analyze").about("Analyse files, as dropping them on the page does").arg(files),
        ))
        .subcommand(analysing(Command::new("demo").about("Analyse a built-in example").arg(demos)))
        .subcommand(simulate.args(flags(simulate::chromosome::parameters())))
        .subcommand(Command::new("print").hide(true).arg(name([("types", ""), ("parameters", "")]).required(true)))
        .subcommand(lesson.args(&common).args([figures.default_value("svg"), pick]))
}

/// The parameters that were given as flags. A list may be given in several flags.
pub fn settings(matches: &ArgMatches, groups: &[Group]) -> Settings {
    let given =
        |parameter: &Parameter| Some((parameter.flag.into(), matches.get_many::<String>(parameter.flag)?.join(",")));
    Settings(groups.iter().flat_map(|group| &group.parameters).filter_map(given).collect())
}

/// What `--pick` chose.
pub fn selection(matches: &ArgMatches) -> Selection {
    Selection(matches.get_many::<(String, String)>("pick").into_iter().flatten().cloned().collect())
}
