use std::time::Duration;

use super::*;

fn load(text: impl AsRef<[u8]>, environment: &[(&str, &str)]) -> Result<Settings, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("server.toml");
    std::fs::write(&path, text).unwrap();
    let environment = environment.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
    let mut settings = Settings::load(Some(&path), environment).map_err(|error| error.to_string())?;
    for path in [&mut settings.server.state, &mut settings.replays.folder] {
        *path = path.strip_prefix(folder.path()).expect("paths start at the file's folder").to_owned();
    }
    Ok(settings)
}

#[test]
fn the_printed_default_is_the_default_and_each_of_its_examples_is_a_real_key() {
    assert_eq!(load(DEFAULT_TEXT, &[]).unwrap(), Settings::default());
    let mut table = "";
    for line in DEFAULT_TEXT.lines() {
        table = if line.starts_with('[') { line } else { table };
        if let Some(example) = line.strip_prefix("# ").filter(|example| example.contains(" = ")) {
            toml_file::parse::<Settings>(&format!("{table}\n{example}")).unwrap();
        }
    }
}

#[test]
fn the_first_format_reads_alike_however_it_is_saved() {
    let text = "version = 1\n[server]\nlisten = '0.0.0.0'\nreconnect = '1m'\n[match]\nmaps = ['arena', { file = 'arena' }]\n\
                [replays]\nmax_size = '1.5 GiB'\nmax_age = '7d'\n[log]\nformat = 'json'\n";
    let clean = load(text, &[]).unwrap();
    assert_eq!((clean.server.listen.0.port(), clean.server.reconnect.0), (27_500, Duration::from_secs(60)));
    assert_eq!((clean.replays.max_size.unwrap().0, clean.game.maps.len()), (3 << 29, 2));
    let utf16: Vec<u8> = [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let shouted = text.replace("[log]\nformat = 'json'", "[LOG]\nFormat = 'JSON'").replace("7d", "7D");
    for variant in [utf16, format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(), shouted.into()] {
        assert_eq!(load(variant, &[]).unwrap(), clean);
    }
}

#[test]
fn faults_name_their_line_and_cause() {
    let many_maps = format!("[match]\nmaps = [{}]", "'arena',".repeat(MAX_MAPS + 1));
    for (text, expected) in [
        ("[server]\n\nmax_player = 3", "line 3: unknown field `max_player`"),
        ("\n[sever]", "line 2: unknown field `sever`"),
        ("[match]\nmaps = [\n{ file = 'a.glb', scal = 2 }]", "line 3: unknown field `scal`"),
        ("[server]\nmatches = 4097", "line 2: `server.matches` is 1 to 4096"),
        ("[server]\nmax_players = 129", "line 2: `server.max_players` is 1 to 128"),
        ("[server]\nmax_spectators = 65", "line 2: `server.max_spectators` is 0 to 64"),
        ("[server]\nworkers = 1025", "0 to 1024"),
        ("[server]\ntimeout = '1m'", "2 to 20 seconds"),
        ("[server]\nreconnect = '2h'", "0 to 3600 seconds"),
        ("[server]\ntimeout = 5", "line 2: write a duration"),
        ("[replays]\nmax_size = '20'", "line 2: write a size"),
        ("[limits]\nexempt = ['10.0.0.0/33']", "line 2: \"10.0.0.0/33\" is neither"),
        ("[join]\npassword = 'a'\ntoken_secret = 'b'", "line 1: set only one"),
        ("[tls]\nkey = 'k.pem'", "set both"),
        ("[join]\ntoken_max_lifetime = '0s'", "line 2: a lifetime of zero"),
        ("[results]\ntoken = 'a'", "line 1: `token`, `token_file` and `ca` need a `url`"),
        ("[results]\nwait_at_exit = '2h'", "1 to 3600 seconds"),
        ("version = 2", "reads version 1"),
        (&many_maps, "1 to 256 maps"),
        (&"#".repeat((1 << 20) + 1), "larger than the limit"),
    ] {
        let error = load(text, &[]).unwrap_err();
        assert!(error.contains("server.toml") && error.contains(expected), "{expected}: {error}");
    }
}

#[test]
fn the_environment_overrides_the_file() {
    let environment = [
        ("BORESIGHT_SERVER_MAX_PLAYERS", "12"),
        ("BORESIGHT_JOIN_PASSWORD", "1234"),
        ("BORESIGHT_LIMITS_EXEMPT", "10.0.0.0/8, ::1"),
        ("BORESIGHT_AGONES_ENABLED", "true"),
        ("BORESIGHT_ADMIN_SERVICE_HOST", "set by Kubernetes"),
        ("BORESIGHT_DATA", "another's"),
    ];
    let Settings { server, join, limits, agones, .. } =
        load("[server]\nmax_players = 5\nmatches = 2", &environment).unwrap();
    assert_eq!((server.max_players, server.matches, limits.exempt.len(), agones.enabled), (12, 2, 2, true));
    assert_eq!(join.password.unwrap().expose(), "1234");
    for (name, value) in
        [("BORESIGHT_JOIN_PASWORD", "x"), ("BORESIGHT_SERVER_MATCHES", "0"), ("BORESIGHT_LOG_FORMAT", "xml")]
    {
        assert!(load("", &[(name, value)]).unwrap_err().starts_with(name));
    }
}

#[test]
fn no_message_quotes_a_secret() {
    let errors = [
        load("[join]\npassword = 31337", &[]).unwrap_err(),
        load("[join]\npassword = x31337", &[]).unwrap_err(),
        load("[join]\npasword = '31337'", &[]).unwrap_err(),
        load("", &[("BORESIGHT_JOIN_PASWORD", "31337")]).unwrap_err(),
        load("[join]\ntoken_secret = '31337'", &[]).unwrap().config(|_| ()).unwrap_err().to_string(),
        load("[admin]\ntoken = '31337'", &[]).unwrap().admin_token(false).unwrap_err().to_string(),
        load("[results]\nurl = 'ftp://a/31337'", &[]).unwrap().backend().err().unwrap().to_string(),
        format!("{:?}", load("[join]\npassword = '31337'", &[]).unwrap()),
    ];
    assert!(errors.iter().all(|error| !error.contains("31337")), "{errors:#?}");
    assert!(load("[join]\npassword = ''", &[]).unwrap().config(|_| ()).is_err());
}
