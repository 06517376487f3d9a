//! Relative links lead somewhere.

use std::path::Path;

use crate::page::{Kind, Page, Part, README, checkout};

fn links(page: &Page) -> impl Iterator<Item = &Part> {
    let relative = |part: &&Part| matches!(part.kind, Kind::Link) && !part.text.contains("://");
    page.parts.iter().filter(relative)
}

/// As GitHub makes them.
fn anchors(page: &Page) -> Vec<String> {
    let anchor = |heading: &Part| {
        let mut anchor = heading.text.to_lowercase().replace(' ', "-");
        anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        anchor
    };
    let is_heading = |part: &&Part| matches!(part.kind, Kind::Heading);
    page.parts.iter().filter(is_heading).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_every_anchor_to_a_heading() {
    for page in Page::all() {
        for Part { text, place, .. } in links(&page) {
            let (file, anchor) = text.split_once('#').unwrap_or((text, ""));
            let target = match file {
                "" => page.name.clone().into(),
                _ => Path::new(&page.name).with_file_name(file),
            };
            assert!(checkout().join(&target).exists(), "{place}: no {file}");
            if !anchor.is_empty() {
                let anchors = anchors(&Page::read(target.to_str().unwrap()));
                assert!(
                    anchors.iter().any(|known| known == anchor),
                    "{place}: {anchor} is none of {anchors:?}"
                );
            }
        }
    }
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read(README);
    for Page { name, .. } in Page::all() {
        let linked = links(&readme).any(|link| link.text == name);
        assert!(linked || name == README, "the README leaves out {name}");
    }
}
