//! The export form's flags, as words and between runs.

use std::fs;

use super::{TEXT, opened};
use crate::commands::export::Options;
use crate::commands::export::tables;
use crate::editor::export::{ExportForm, Exporter, recall};
use crate::format::{Source, presets};

const EVERY_FLAG: &str = "-o a.png --as sheet --size 64x48 --view 0,-5,90,60 --frames 9 --fps 12.5 --seconds 2 --at 0.5 \
    --speed 0.5 --hue -40 --directions 4 --background #102030 --alpha premultiplied --columns 3 --padding 0 --extrude 2 \
    --palette #000000,#ffffff --drawn-by gpu \
    --angle -30 --scale 2 --target -3,4 --seed 7 --threads 2 --max-particles 5000 \
    --loop --mirror --no-glow --trim --pot --pixel-art --force";

fn options(line: &str) -> Options {
    Options::from_words(&line.split_whitespace().map(String::from).collect::<Vec<_>>()).unwrap()
}

#[test]
fn every_flag_is_written_back_as_it_was_read() {
    let words = options(EVERY_FLAG).to_words();
    assert_eq!(words.join(" "), EVERY_FLAG);
    let table = tables::write(&options(EVERY_FLAG), ".".as_ref());
    assert_eq!(tables::read(&table, "a.toml".as_ref()).ok(), Some(options(EVERY_FLAG)));
    let flags = Options::flags();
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
fn the_settings_of_an_old_exports_file_are_still_found() {
    let (folder, ..) = opened(TEXT);
    let file = folder.path().join("exports.json");
    fs::write(&file, include_str!("../../../tests/data/exports-1.json")).unwrap();
    assert!(recall(&file, &Source::named("fire".as_ref())).unwrap().trim);
    assert_eq!(recall(&file, &Source::Preset(&presets::BLANK)), None);
}

#[test]
fn the_form_edits_only_the_keys_that_change_in_the_effects_own_tables() {
    let text =
        format!("{TEXT}\n# for the game\n[[export]]\noutput = 'out/a.png' # here\nas = 'sheet'\nsize = [8, 8]\n");
    let (_folder, _, mut document) = opened(&text);
    let mut exporter = Exporter::new(None);
    exporter.toggle_form(&document);
    exporter.keep(&mut document, true);
    assert!(!document.is_dirty());
    exporter.form.as_mut().unwrap().options.hue = Some(30.0);
    exporter.keep(&mut document, false);
    assert_eq!(document.text(), format!("{text}hue = 30\n"));
    exporter.add_table(&mut document);
    let added = "\n[[export]]\noutput = \"out/a-2.png\"\nas = \"sheet\"\nsize = \"8x8\"\nhue = 30\n";
    assert_eq!(document.text(), format!("{text}hue = 30\n{added}"));
    document.end_gesture();
    document.undo();
    assert_eq!(document.text(), text);
}
