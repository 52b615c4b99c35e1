use lanescope_engine::link;
use lanescope_protocol::LinkError;
use lanescope_protocol::explore::{Bank, RowOrder, Stacking};
use lanescope_protocol::link::{self as document, Contents, View, ViewState};
use lanescope_protocol::workspace::{BuildId, DumpId};

/// Made by the first release. It must open, whole, for ever.
const VERSION_1: &str = include_str!("../../../tests/fixtures/links/version-1.txt");
const VERSION_2: &str = include_str!("../../../tests/fixtures/links/version-2.txt");

fn of_text(text: &str) -> Contents {
    Contents::of_one("k.mir", document::Input::Text(text.into()), ViewState::default())
}

fn link_of(format: u32, json: &[u8]) -> String {
    use base64::Engine;
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(json, 1);
    format!("lanescope/{format}/{}", base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed))
}

fn texts(contents: &Contents) -> Vec<(&str, &str)> {
    let documents = contents.documents.iter().map(|document| match &document.input {
        document::Input::Text(text) | document::Input::Example(text) => {
            (document.path.as_str(), text.as_str())
        }
    });
    documents.collect()
}

#[test]
fn a_version_2_link_opens_whole() {
    let contents = link::decode(VERSION_2).unwrap();
    assert_eq!(
        texts(&contents),
        [("old/k.s", "k:\n  s_endpgm\n"), ("new/k.s", "k:\n  v_mov_b32 v9, 0\n  s_endpgm\n")]
    );
    let (shown, build) = (contents.shown().unwrap(), &contents.builds[1]);
    assert_eq!((shown.path.as_str(), shown.edited, build.id), ("new/k.s", true, BuildId(7)));
    assert_eq!((build.label.as_str(), build.launch.lds_bytes), ("num_warps=4", Some(32768)));
    assert_eq!(
        (contents.state.view, contents.state.compare.other.unwrap().build),
        (View::Compare, BuildId(2))
    );
}

#[test]
fn the_other_build_of_a_version_1_link_becomes_a_document() {
    let json = br#"{"input": {"text": "S_NOP 1"}, "state": {"view": "compare", "compare":
        {"other": {"name": "old.mir", "text": "S_NOP 0", "is_before": false, "pairing": [0, 1]}}}}"#;
    let contents = link::decode(&link_of(1, json)).unwrap();
    assert_eq!(texts(&contents), [("the input", "S_NOP 1"), ("old.mir", "S_NOP 0")]);
    let other = contents.state.compare.other.unwrap();
    assert_eq!((other.build, other.is_before, other.pairing), (contents.builds[1].id, false, Some([0, 1])));
}

#[test]
fn the_dumps_of_a_version_1_link_stay_dumps() {
    let dump = |pass: &str, number: u32| {
        format!(
            "# *** IR Dump After It ({pass}) ***:\n# Machine code for function k: NoPHIs\nbb.0:\n  S_NOP {number}\n\
             # End machine code for function k.\n"
        )
    };
    let mut log = lanescope_engine::passes::Log::new(&Default::default(), None, 0).unwrap();
    log.feed((dump("one", 1) + &dump("two", 2)).as_bytes()).and_then(|()| log.finish()).unwrap();
    let json = serde_json::json!({"input": {"text": dump("two", 2)}, "state": {
        "passes": {"history": log.history(0).unwrap(), "pass": 1, "log": 1},
        "compare": {"other": {"name": "after one", "text": dump("one", 1), "is_before": true}},
    }});
    let contents = link::decode(&link_of(1, json.to_string().as_bytes())).unwrap();
    let dumps: Vec<_> = contents.builds.iter().map(|build| (build.label.as_str(), build.dump)).collect();
    let at = |pass| Some(DumpId { function: 0, pass });
    assert_eq!(dumps, [("after two", at(1)), ("after one", at(0))]);
}

#[test]
fn builds_must_have_documents_of_their_own() {
    let document = r#"{"path": "k", "input": {"text": ""}}"#;
    for builds in [r#"{"path": "gone"}"#, r#"{"id": 0, "path": "k"}, {"id": 1, "path": "k"}"#] {
        let json = format!(r#"{{"documents": [{document}], "builds": [{builds}]}}"#);
        assert_eq!(link::decode(&link_of(2, json.as_bytes())), Err(LinkError::BuildsAndDocuments));
    }
}

#[test]
fn a_lessons_address_is_a_link() {
    let Contents { documents, state, .. } =
        link::decode("https://example.org/#lesson/loops/3/present.\n").unwrap();
    assert_eq!((documents.len(), state.view), (0, View::Learn));
    assert_eq!(state.learn.address().as_deref(), Some("#lesson/loops/3/present"));
}

#[test]
fn a_version_1_link_opens_whole() {
    let Contents { mut documents, state, .. } = link::decode(VERSION_1).unwrap();
    assert_eq!(
        documents.remove(0).input,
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
    let fragment = link::encode(sent.clone(), false, &|_| true).unwrap().fragment;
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
    let link = link_of(1, &vec![b' '; (64 << 20) + 1]);
    assert_eq!(link::decode(&link), Err(LinkError::InflatesTooFar { megabytes: 64 }));
}

#[test]
fn punctuation_after_a_link_is_ignored() {
    let link = link::encode(of_text("S_NOP 0"), false, &|_| true).unwrap().fragment;
    for after in [".", "!", "];", "'?", "`:", "»"] {
        assert_eq!(link::decode(&format!("{link}{after}")).unwrap(), of_text("S_NOP 0"), "{after}");
    }
}
