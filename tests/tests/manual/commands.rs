//! The commands and options that the manual names are those of `host-cli --help`.

use std::collections::BTreeMap;

use system_tests::Sandbox;

use crate::page::{Kind, Page, Part};

/// An option that stands alone on one of these may be another program's.
const ABOUT_OTHER_PROGRAMS: [&str; 3] = [
    "docs/constant-time.md",
    "docs/install.md",
    "docs/simulator.md",
];

/// The options of each command, such as `pin change`.
fn commands() -> BTreeMap<String, Vec<String>> {
    let user = Sandbox::without_token();
    let mut commands = BTreeMap::new();
    let mut unread = vec![String::new()];
    while let Some(command) = unread.pop() {
        let help = user.run(&format!("{command} --help")).succeeds();
        if let Some((_, list)) = help.split_once("Commands:\n") {
            let names = list
                .lines()
                .map_while(|line| line.split_whitespace().next());
            let names = names.filter(|&name| name != "help");
            unread.extend(names.map(|name| format!("{command} {name}").trim().to_owned()));
        } else {
            let definitions = help.lines().filter(|line| line.trim().starts_with('-'));
            commands.insert(
                command,
                definitions.flat_map(options).map(Into::into).collect(),
            );
        }
    }
    commands
}

fn options(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    words.filter(|word| word.starts_with('-') && word.ends_with(char::is_alphabetic))
}

fn spans(page: &Page) -> impl Iterator<Item = &Part> {
    (page.parts.iter()).filter(|part| matches!(part.kind, Kind::Span))
}

fn is_about(span: &Part, command: &str) -> bool {
    format!("{} ", span.text.trim_start_matches("host-cli ")).starts_with(&format!("{command} "))
}

#[test]
fn the_reference_names_every_command() {
    let reference = Page::read("docs/commands.md");
    let commands = commands();
    assert!(commands.contains_key("pin change"), "{commands:?}");
    for command in commands.keys() {
        let named = spans(&reference).any(|span| is_about(span, command));
        assert!(named, "{} leaves out `{command}`", reference.name);
    }
}

#[test]
fn every_option_in_the_text_exists() {
    let commands = commands();
    let of_any_command: Vec<_> = commands.values().flatten().cloned().collect();
    for page in Page::all() {
        let only_ours = !ABOUT_OTHER_PROGRAMS.contains(&page.name.as_str());
        for span in spans(&page) {
            let real = match commands.iter().find(|(name, _)| is_about(span, name)) {
                Some((_, of_this_command)) => of_this_command,
                None if span.text.starts_with("host-cli ") => &of_any_command,
                None if span.text.starts_with("--") && only_ours => &of_any_command,
                None => continue,
            };
            for option in options(&span.text) {
                let exists = real.iter().any(|real| real == option);
                assert!(exists, "{}: no {option} in `{}`", span.place, span.text);
            }
        }
    }
}
