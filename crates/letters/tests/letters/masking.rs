use std::borrow::Cow;

use nixie_letters::{Attribute, AttributeValue, Mask, mask};

use crate::text;

/// In each case, what stands between « and » is the secret.
pub fn assert_masks(cases: &[&str]) {
    let wrong = cases.iter().filter_map(|case| {
        let pieces = case.split(['«', '»']).enumerate();
        let expected: String = pieces
            .map(|(index, piece)| if index % 2 == 1 { "[masked]" } else { piece })
            .collect();
        let masked = mask(&case.replace(['«', '»'], "")).into_owned();
        (masked != expected || mask(&masked) != masked).then(|| format!("{case}\n{masked}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn values_under_secret_names_are_masked() {
    assert_masks(&[
        r#" { "user": "ann", "PassWord" : "«a \"b\" é»", "n": 1.50 }"#,
        r#"{"X-Api-Key":"«a»","client_secret":"«b»","ACCESSTOKEN":"«c»","card number":"«d»","pass\u0077ord":"«e»"}"#,
        r#"{"secrets":"«e»","password_confirmation":"«a»","API_KEY_STRIPE":"«b»","Set-Cookie":"«c»","privateKeyPem":"«d»"}"#,
        r#"[{"name":"DB_PASSWORD","value":"«a»"},{"name":"region","value":"eu"}]"#,
        r#"{"body":"{\"token\":\"«a\\\"b»\",\"id\":1}"}"#,
        r#"{"body":"{\u0022token\u0022:\u0022«abc»\u0022}"}"#,
        r#"{"log":"é\ud83d\ude00\npassword=«hunter2»\nnext"}"#,
        r#"bad request: {\"token\":\"«a\\\"b»\",\"id\":1}"#,
        r#"{"id":1,"password":"«cut sho»"#,
        "GET /a?user=ann&api_key=«a1%2F»&page=2 failed",
        "user[password]=«p@ss,w.rd!» and more",
        "**password**: «hunter2»",
        "- **Password:** «hunter2»",
        "*API key*: «wJalrXUtnFEMI»",
        "`password`: «hunter2»",
        "Server=db;User Id=sa;Pwd=«a1»;Initial Catalog=shop",
        "login failed, password: «swordfish», user: ann",
        "db:\n  password: «correct horse battery»\n  port: 5432",
        "API key: «a1b2». Card number: «1234 5678 9012» cvv=«123»",
        "Authorization: «Bearer abc»\nCookie: «a=1; b=2»\nHost: example.com",
        "Authorization: «Digest username=\"a\", response=\"b\"»\nHost: example.com",
        "{'password': '«it\\'s»', 'token': «b'a b'», 'id': 1}",
        "{ apiKey: '«a»', secret: «{ a: '}', b: [1] }», id: 1 }",
        "Login(user=ann, password=«SecretStr('a b')»)",
        ":password => \"«a b»\"",
        "<a><wsse:Password Type=\"text\">«a b»</wsse:Password><b token='«c»'/></a>",
        "<secret>«<![CDATA[a]]>»</secret><id>1</id>",
        "she said her password is «Tr0ub4dor».",
        r#"[{"Value":"«a»","Type":"SecureString","Name":"/prod/db/password"},{"value":1,"name":"retries"}]"#,
        r#"{"headers":[["Host","example.com"],["Cookie","«a=1»"]],"required":["password","email"]}"#,
        "Key (api_key)=«(a1)» already exists",
        "invalid token «9f8e7d6c5b4a39», wrong password '«swordfish»'",
        "curl -X POST -u ann:«hunter2» https://example.com",
        "Data Source=db;User Id=sa;Password=«two words»",
        "cannot reach Server=db;Password=«a1» in time",
        "on field 'password': rejected value [«a b»]; codes",
        "password\n  String is too short [type=string_too_short, input_value='«a b»', input_type=str]",
        "tried password «hunter2» and secret key «wJalrXUtnFEMI/K7MDENG»",
        "psql --password «hunter2» -h db",
    ]);
}

#[test]
fn escapes_hide_no_secret() {
    assert_masks(&[
        "redirect=https%3A%2F%2Fapp%3A«hunter2»%40db%2Fshop&page=2",
        "payload=%7B%22password%22%3A%22«a%20b»%22%2C%22id%22%3A1%7D",
        "next=%252Flogin%253Ftoken%253D«a1b2»",
        "note=«4242+4242+4242+4242»&id=1",
        r"b'{\'password\': \'«a b»\', \'id\': 1}'",
        "<a>{&quot;token&quot;:&quot;«a b»&quot;}</a>",
        r"got {\u0022apiKey\u0022:\u0022«a1»\u0022}",
    ]);
}

#[test]
fn php_values_are_masked_by_their_key() {
    assert_masks(&[
        r#"a:2:{s:8:"password";s:5:"«a";b}»";s:2:"id";i:7;}"#,
        "O:4:\"User\":2:{s:12:\"\0User\0apiKey\";s:2:\"«é»\";s:6:\"\0*\0pin\";i:«1234»;}",
        r#"O:4:\"User\":1:{s:11:\"\0User\0token\";s:3:\"«a\'b»\";}"#,
        r#"a:2:{s:11:"credentials";a:1:{«i:0;s:1:"}";»}s:2:"id";i:7;}"#,
        r#"a:1:{s:5:"token";s:40:"«cut sho»"#,
        r#"a:2:{s:5:"token";N;s:2:"id";i:7;}"#,
    ]);
}

#[test]
fn json_stays_valid_where_the_secret_was_no_string() {
    for (json, masked) in [
        (
            r#"{"cvv":123,"n":4242424242424242}"#,
            r#"{"cvv":"[masked]","n":"[masked]"}"#,
        ),
        (
            r#"{"credentials":{"a":["}"]},"tokens":[1],"id":1}"#,
            r#"{"credentials":"[masked]","tokens":"[masked]","id":1}"#,
        ),
        (r#"["{\"cvv\":123}"]"#, r#"["{\"cvv\":\"[masked]\"}"]"#),
        (
            r#"sent {"cvv":123,"id":1}"#,
            r#"sent {"cvv":"[masked]","id":1}"#,
        ),
    ] {
        assert_eq!(mask(json), masked);
    }
}

#[test]
fn credentials_are_masked_wherever_they_stand() {
    // Assembled here, so that secret scanners do not take this file for a leak.
    let filler = "a1B2".repeat(9);
    let keys = [
        "ghp_", "sk_live_", "sk-proj-", "xoxb-", "AIza", "glpat-", "whsec_", "npm_",
    ];
    for key in keys
        .map(|prefix| format!("{prefix}{filler}"))
        .into_iter()
        .chain([
            format!("AKIA{}", "A1".repeat(8)),
            format!("nixie_{}", "0f".repeat(32)),
            format!("eyJ{filler}.eyJ{filler}.{filler}"),
            format!(
                "-----BEGIN RSA {0}-----\n{filler}\n-----END RSA {0}-----",
                "PRIVATE KEY"
            ),
        ])
    {
        assert_masks(&[
            &format!("rejected «{key}» today"),
            &format!(r#"["a\n«{}»"]"#, key.replace('\n', "\\n")),
        ]);
    }
    assert_masks(&[
        "sent Bearer «a1.b2-c3». Then Basic «YW5uOmh1bnRlcjI=» too",
        "sent Bearer «opensesame» and Bearer «my-own-words»",
        "https://«0123456789abcdef0123456789abcdef»@errors.example.com/7",
        &format!("hash «$2b$10${}» differs", "a".repeat(53)),
        "postgres://app:«p@ss:1»@db:5432/shop and redis://:«abc»@cache",
        "amqp://app:«12/cd»@broker and app:«hunter2»@tcp(db:3306)/shop",
        "paid with «4242424242424242», «5555 5555 5555 4444» 12 and «3782-822463-10005».",
    ]);
}

#[test]
fn ordinary_text_is_borrowed_as_it_is() {
    for text in [
        "token expired",
        "Unexpected token: '<' in (PasswordHasher.java:31), recv_count=3",
        "the header must be 'Bearer <token>', says <token@example.com>\n",
        "Unexpected token < in JSON at position 0",
        "TokenExpiredError: jwt expired",
        "cannot refresh token: connection refused",
        "password: must be at least 8 characters",
        "Bearer token missing, basic authentication is off",
        "sent Bearer undefined, got Bearer error=\"invalid_request\"",
        "idempotency key 9f8e7d6c5b4a39, task token ae5b5d1c-42d8-413b-8b8a-d16e2ad99343",
        r#"[{"name":"Oat cookies","value":3},{"path":["password"],"message":"Required"}]"#,
        "failed to get token: timeout",
        "failed to get secret: AccessDeniedException: no (using password: YES)",
        "Shop, Version=8.0.0.0, PublicKeyToken=7cec85d7bea7798e",
        "usage: login <password> now",
        "at verify (/app/token.js:12:3) in Token::parse, POST /oauth/token: 503",
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db",
        "https://example.com:8443/users/ann@example.com",
        "ann@example.com ord_4PZqrA ae5b5d1c-42d8-413b-8b8a-d16e2ad99343 task-0123456789abcdef0123456789",
        "4242424242424241 1758000000004 424242424242424242424242424242 0.4242424242424242 9000000000000001",
        r#"{"tokenCount":3,"max_tokens":9,"secretary":"Ann","passwordChangedAt":"May","apiKeyId":"k1","author":"Bo"}"#,
        r#"{"password":null,"hasPassword":true,"token":"","secret":"[masked]"}"#,
    ] {
        assert!(
            matches!(mask(text), Cow::Borrowed(same) if same == text),
            "{}",
            mask(text)
        );
    }
}

#[test]
fn attributes_are_masked_by_name_and_by_value() {
    let binary = |bytes: &[u8]| Attribute {
        data_type: "Binary".into(),
        value: AttributeValue::Binary(bytes.into()),
    };
    for (name, attribute, shown) in [
        ("tenant", text("north"), "north"),
        ("x-auth-token", text("north"), "[masked]"),
        ("url", text("/a?token=b"), "/a?token=[masked]"),
        ("checksum", binary(&[0, 255]), "AP8="),
        ("signingKey", binary(&[0, 255]), "[masked]"),
        ("blob", binary(b"\xff password=a"), "[masked]"),
    ] {
        assert_eq!(Mask::default().attribute(name, &attribute), shown);
    }
}
