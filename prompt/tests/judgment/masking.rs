use syk_prompt::{mask, printable};

/// Joined to a prefix at run time, so that secret scanners pass over this file.
const RANDOM: &str = "Zq8RkT3vXw1LmN5pYb7CdF9gHj2KsA4uEo6W";

#[test]
fn issued_keys_are_masked_wherever_they_stand() {
    for prefix in [
        "sk-",
        "sk-ant-api03-",
        "sk-proj-",
        "sk_live_",
        "ghp_",
        "github_pat_",
        "glpat-",
        "xoxb-",
        "AIza",
        "npm_",
        "hf_",
        "whsec_",
    ] {
        assert_eq!(mask(&format!("use {prefix}{RANDOM}, please")), "use [masked], please");
        assert_eq!(mask(&format!("用{prefix}{RANDOM}吧")), "用[masked]吧");
        assert_eq!(mask(&format!("{prefix}{}", "a".repeat(36))), "[masked]");
    }
    assert_eq!(mask(&format!("id AKIA{}", &RANDOM.to_uppercase()[..16])), "id [masked]");
    assert_eq!(mask(&format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}")), "[masked]");
}

#[test]
fn credentials_and_assignments_lose_only_their_value() {
    for (text, secret) in [
        ("postgres://shop:hunter2@db/shop", "hunter2"),
        ("redis://:p@ss@cache:6379", "p@ss"),
        ("curl -H 'Authorization: Bearer abc123def456ghi'", "abc123def456ghi"),
        ("password = \"correct horse\"", "correct horse"),
        ("{\"client_secret\": \"swordfish\"}", "swordfish"),
        (r#"{\"apiKey\":\"swordfish\"}"#, "swordfish"),
        ("const API_KEY: &str = \"swordfish\";", "swordfish"),
        ("env['DB_PASS'] = 'swordfish'", "swordfish"),
        ("token := \"a1b2c3d4e5\"", "a1b2c3d4e5"),
        ("export DB_PASSWORD=swordfish", "swordfish"),
        ("DB_PASSWORD=hunter2", "hunter2"),
        ("AWS_SECRET_ACCESS_KEY=wJal/K7MD+bPxRfi", "wJal/K7MD+bPxRfi"),
        ("aws_secret_access_key = wJal/K7MD+bPxRfi", "wJal/K7MD+bPxRfi"),
        (r"a\nghp_Zq8RkT3vXw1LmN5pYb7", "ghp_Zq8RkT3vXw1LmN5pYb7"),
        ("getenv('API_KEY', 'a8f3k2j9d7s6')", "a8f3k2j9d7s6"),
        ("var stripe_key string = `a8f3k2j9d7s6`", "a8f3k2j9d7s6"),
        ("<password>a8f3k2j9d7s6</password>", "a8f3k2j9d7s6"),
        ("API_KEY =\n+  'a8f3k2j9d7s6'", "a8f3k2j9d7s6"),
        ("  password: s3cr3tpw", "s3cr3tpw"),
        ("GET /a?access_token=a1b2c3d4e5&b=1", "a1b2c3d4e5"),
        ("mysql --password=s3cr3tpw shop", "s3cr3tpw"),
        ("deploy --token a1b2c3d4 now", "a1b2c3d4"),
        ("curl -u ana:hunter22 localhost", "hunter22"),
        ("Server=db;Password=Sw0rdfish!;", "Sw0rdfish!"),
    ] {
        assert_eq!(mask(text), text.replace(secret, "[masked]"));
    }
}

#[test]
fn private_keys_are_masked_whole_or_in_part() {
    let (begin, end) = ("-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----");
    for text in [
        format!("{begin}\n{RANDOM}\nshort==\n{end}"),
        format!("+{begin}\n+{RANDOM}\n+short==\n+{end}"),
        format!(r#"key = "{begin}\n{RANDOM}\nshort==\n{end}""#),
        format!("{begin}\n{RANDOM}"),
        format!(" {RANDOM}{RANDOM}\n short==\n {end}"),
    ] {
        let masked = mask(&text);
        assert!(!masked.contains(&RANDOM[..8]) && !masked.contains("short"), "{masked}");
    }
}

#[test]
fn ordinary_code_is_left_alone() {
    for code in [
        "token = next_token()",
        "token = tokens[0]",
        "let token = self.lexer.peek2;",
        "password = request.form['password']",
        "api_key = os.environ[\"API_KEY\"]",
        "connect(password=password, token=oauth2_token)",
        "secret: Option<String>,",
        "token: Uint8Array;",
        "sign(private_key, 'hmac-sha256')",
        "token: OAuth2Token,",
        "const token = accessTokenV2;",
        "token = base64Token",
        "if token == \"identifier\":",
        "token = \"NUMBER\"",
        "MAX_TOKEN=100000",
        "DB_PASSWORD=$DB_PASSWORD",
        "DB_PASSWORD=\"${DB_PASSWORD}\"",
        "credentials: 'include'",
        "password = input(\"Password: \") or read(\"x\")",
        "const ACCESS_TOKEN = \"access_token\";",
        "https://example.com:8080/a@b",
        "postgres://{user}:{password}@db",
        "class=\"sk-spinner-double-bounce\" task-list-item-checkbox-enabled",
        "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") {\n    parse(pem)\n}",
        "commit 4a52dac91e518a8207164ff0ab2443a0fc85f522",
    ] {
        assert_eq!(mask(code), code);
    }
}

#[test]
fn printable_text_cannot_drive_a_terminal() {
    let text =
        "\x1b[31mred\x1b[0m \x1b]0;title\x07\x1b]8;;http://a\x1b\\link \u{202e}é\r\n\tz\x00\u{9b}";
    assert_eq!(printable(text), "red link é\n\tz");
    assert_eq!(printable("a\x1b]never closed\nb"), "a\nb");
}
