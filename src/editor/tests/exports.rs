//! The export form's flags, as words and between runs.

use std::fs;

use clap::Args;

use super::{TEXT, opened};
use crate::commands::export::Options;
use crate::editor::export::{ExportForm, ExportSettings};
use crate::format::{Source, presets};

const EVERY_FLAG: &str = "-o a.png --as sheet --size 64x48 --view 0,-5,90,60 --frames 9 --fps 12.5 --seconds 2 --at 0.5 \
    --background #102030 --alpha premultiplied --columns 3 --padding 0 --palette #000000,#ffffff --drawn-by gpu \
    --angle -30 --scale 2 --target -3,4 --seed 7 --threads 2 --max-particles 5000 \
    --loop --no-glow --trim --pot --pixel-art --force";

fn options(line: &str) -> Options {
    Options::from_words(&line.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap()
}

#[test]
fn every_flag_is_written_back_as_it_was_read() {
    let words = options(EVERY_FLAG).to_words();
    assert_eq!(words.join(" "), EVERY_FLAG);
    let flags = Options::augment_args(clap::Command::new("export"));
    assert_eq!(words.iter().filter(|word| word.starts_with("--")).count() + 1, flags.get_arguments().count());
}

#[test]
fn a_name_in_the_command_line_stays_one_word() {
    let (_folder, path, document) = opened(TEXT);
    let asked = Options { output: "-a; rm $b.png".into(), ..options("-o a --as gif --trim") };
    let words = shlex::split(&ExportForm::new(&document, Some(asked)).command_line(&document)).unwrap();
    assert_eq!(words[2..], [path.to_str().unwrap(), "-o", "./-a; rm $b.png", "--as", "gif"]);
}

#[test]
fn settings_are_remembered_for_each_effect_and_an_unreadable_file_is_left_alone() {
    let (folder, _, document) = opened(TEXT);
    let (file, blank) = (folder.path().join("exports.json"), Source::Preset(&presets::BLANK));
    let chosen = Options { output: folder.path().join("b.gif"), ..options("-o a --fps 9") };
    fs::write(&file, include_str!("../../../tests/data/exports-1.json")).unwrap();
    ExportSettings::new(Some(file.clone())).keep(&document.source, &chosen);
    let mut later = ExportSettings::new(Some(file.clone()));
    assert_eq!((later.recall(&document.source), later.recall(&blank)), (Some(chosen.clone()), None));
    assert!(later.recall(&Source::named("fire".as_ref())).unwrap().trim);

    fs::write(&file, "{\"format\": 2}").unwrap();
    later.keep(&blank, &chosen);
    assert_eq!((fs::read_to_string(&file).unwrap(), later.recall(&blank)), ("{\"format\": 2}".into(), Some(chosen)));
}
