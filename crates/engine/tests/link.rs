use lanescope_engine::link;
use lanescope_protocol::LinkError;
use lanescope_protocol::explore::{Bank, RowOrder, Stacking};
use lanescope_protocol::link::{self as document, Document, View};

/// Made by the first release. It must open, whole, for ever.
const VERSION_1: &str = include_str!("../../../tests/fixtures/links/version-1.txt");

fn of_text(text: &str) -> Document {
    Document { input: document::Input::Text(text.into()), ..Document::default() }
}

#[test]
fn a_version_1_link_opens_whole() {
    let Document { input, state } = link::decode(VERSION_1).unwrap();
    assert_eq!(
        input,
        document::Input::Text(
            "name: naïve\nbody: |\n  %0:vreg_64 = IMPLICIT_DEF\n  S_ENDPGM 0, implicit %0.sub1\n".into()
        )
    );
    assert_eq!((state.settings.processor.as_deref(), state.settings.wave_size), (Some("gfx1100"), Some(64)));
    assert_eq!(
        (state.function.unwrap().name.as_str(), state.view, state.cursor),
        ("naïve", View::Explore, Some(4))
    );
    assert_eq!(
        (state.selection.as_deref(), state.range, state.zoom),
        (Some("%0"), Some((0, 2)), Some((0.5, 1.5)))
    );
    let explore = state.explore;
    assert_eq!(
        (explore.stacking, explore.order, explore.filter.bank),
        (Stacking::Origin, RowOrder::Size, Some(Bank::Vgpr))
    );
    assert_eq!(explore.opened, ["%0"]);
}

#[test]
fn a_link_survives_wrapping_and_punctuation() {
    let sent = of_text("S_ENDPGM 0 ; <ü>\r\n");
    let fragment = link::encode(sent.clone(), false).unwrap().fragment;
    let (head, tail) = fragment.split_at(40);
    assert_eq!(link::decode(&format!(" https://example.org/a/#{head}\r\n{tail}).\n")), Ok(sent));
}

#[test]
fn every_cut_and_every_changed_character_is_noticed() {
    let link = VERSION_1.trim();
    for length in "lanescope/".len()..link.len() {
        assert_eq!(link::decode(&link[..length]), Err(LinkError::Cut), "{length}");
    }
    for at in "lanescope/1/".len()..link.len() - 1 {
        let other = if &link[at..=at] == "A" { "B" } else { "A" };
        let read = link::decode(&format!("{}{other}{}", &link[..at], &link[at + 1..]));
        // Deflate has a few bits of padding, which say nothing.
        assert!(read.is_err() || read == link::decode(link), "{at}");
    }
    assert_eq!(link::decode(&link.replace("/1/", "/9/")), Err(LinkError::Newer { format: 9 }));
}

#[test]
fn content_past_the_limit_is_refused() {
    use base64::Engine;
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; (64 << 20) + 1], 1);
    let link = format!("lanescope/1/{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bomb));
    assert_eq!(link::decode(&link), Err(LinkError::InflatesTooFar { megabytes: 64 }));
}

#[test]
fn punctuation_after_a_link_is_ignored() {
    let link = link::encode(of_text("S_NOP 0"), false).unwrap().fragment;
    for after in [".", "!", "];", "'?", "`:", "»"] {
        assert_eq!(
            link::decode(&format!("{link}{after}")).unwrap().input,
            of_text("S_NOP 0").input,
            "{after}"
        );
    }
}
