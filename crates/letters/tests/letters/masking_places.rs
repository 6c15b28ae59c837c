//! Secrets that only their shape and their place give away. The cases are model-written and model-labelled.

use nixie_letters::{Mask, Pointers, mask, mask_for};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::{
    finds, letter, masking::assert_masks, reading, seeded, text, with_attributes, wrappers::base64,
};

const TOKEN: &str = "xKq3vB7mZp2Ls9TwYd4R";
const DIGEST: &str = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b";
const UUID: &str = "ae5b5d1c-42d8-413b-8b8a-d16e2ad99343";

fn assert_masks_with_values(cases: &[&str]) {
    let filled = cases.iter().map(|case| {
        let case = case.replace("TOKEN", TOKEN).replace("DIGEST", DIGEST);
        case.replace("UUID", UUID)
    });
    let filled = Vec::from_iter(filled);
    assert_masks(&Vec::from_iter(filled.iter().map(String::as_str)));
}

#[test]
fn a_link_keeps_its_path_and_loses_what_opens_it() {
    assert_masks_with_values(&[
        r#"{"link":"https://files.example.com/p/7731.pdf?Expires=1893456000&Signature=«Zk3vQ8vR2mX9tB7wLc4Yh~Nd6sE1uJ0aPq__»&Key-Pair-Id=K2EXAMPLE"}"#,
        "https://b.example.com/a.png?Expires=1&amp;Signature=«TOKEN%2BTOKEN%3D»&amp;v=2",
        r#"["https:\/\/app.example.com\/cb?state=7\u0026code=«TOKEN»"]"#,
        "grant_type=authorization_code&code=«TOKEN»&client_id=web",
        "open https://app.example.com/password/reset/«DIGEST»?email=ann%40example.com.",
        "https://app.example.com/reset/MQ/«c7k2pa-0f3a9c1d5e7b4a6c8d2e1f0a9b8c7d6e»/",
        "GET /email/verify/42/«DIGEST» failed",
        "https://app.example.com/#/sign-in/«UUID»",
        "https://app.example.com/magic-link?t=«TOKEN»&utm_campaign=DIGEST",
        "https://t.example.com/c?u=https%3A%2F%2Fapp.example.com%2Finvitations%2F«TOKEN»&n=1",
        "https://app.example.com/reset/UUID/«TOKEN» https://app.example.com/invitations/accept/«UUID»",
        "https://app.example.com/reset/«ursiqDHfMudaxqB1ubyG»",
        "https://app.example.com/index.php?action=resetPassword&t=«TOKEN»",
        "https://cdn.example.com/a.zip?md5=«TOKEN»&expires=1893456000 https://cdn.example.com/a.zip?md5=DIGEST",
        "https://git.example.com/acme/auth/commit/DIGEST",
        "https://chat.example.com/hooks/«TOKEN»",
        "https://app.example.com/join/«TOKEN» https://app.example.com/join/UUID",
        "https://app.example.com/restablecer-contrasena/«TOKEN» https://app.example.com/convite/«TOKEN»",
        "https://img.example.com/a.jpg?w=400&s=«DIGEST» https://img.example.com/a.jpg?s=200&v=DIGEST",
        "https://shop.example.com/orders/UUID/confirm https://git.example.com/commit/DIGEST",
        "https://api.example.com/auth/users/TOKEN https://api.example.com/invitations/UUID",
        "https://cdn.example.com/login/DIGEST/logo.png?code=SUMMER10 s3://kyc/verification/DIGEST",
    ]);
}

#[test]
fn a_link_is_private_if_its_key_or_its_message_says_so() {
    assert_masks_with_values(&[
        r#"{"resetLink":"https://app.example.com/r/«TOKEN»"}"#,
        r#"{"invite_url":"https:\/\/app.example.com\/i?t=«TOKEN»"}"#,
        r#"{"template":"password-reset","url":"https://app.example.com/t/«TOKEN»","avatarUrl":"https://img.example.com/a/DIGEST"}"#,
        r#"{"template":"digest","url":"https://app.example.com/t/TOKEN"}"#,
        r#"{"orderConfirmationUrl":"https://app.example.com/o/TOKEN"}"#,
    ]);
}

#[test]
fn a_value_can_be_named_by_its_neighbour() {
    assert_masks(&[
        r#"{"command":["dump","--user","backup","--password","«swordfish»","shop","--token","--all"]}"#,
        r#"{"merge_vars":[{"name":"OTP_CODE","content":"«781200»"},{"name":"ORDER","content":"551200"}]}"#,
        r#"[{"system":"http://hl7.org/fhir/sid/us-ssn","value":"«444222222»"},{"system":"urn:mrn","value":"555333333"}]"#,
        r#"{"to":{"bsb":"«062-000»","account":"«12345678»"},"account":"123456789012"}"#,
    ]);
}

#[test]
fn a_phone_number_is_no_card_number() {
    assert_masks(&[r#"{"phone":"+4915112345678","note":"call +4915112345678"}"#]);
}

#[test]
fn a_random_argument_is_a_secret_if_its_job_is_about_an_account() {
    assert_masks_with_values(&[
        r#"{"job_class":"ActionMailer::MailDeliveryJob","arguments":["Devise::Mailer","reset_password_instructions","deliver_now",{"args":[{"_aj_globalid":"gid://shop/User/5507"},"«TOKEN»",{}]}]}"#,
        r#"{"args":["UUID","ORD-2026-000481","cus_9s6XKzkNRiz8i3","«DIGEST»"],"class":"InvitationWorker","jid":"b4a577edbccf1d805744efa9"}"#,
        r#"{"class":"SendOtpJob","args":[48113,"«482916»",{"request_id":"DIGEST"}]}"#,
        r#"{"class":"PasswordResetJob","args":["482916"]}"#,
        r#"{"class":"OrderConfirmationJob","args":["TOKEN"]}"#,
        r#"{"class":"ResizeImageJob","args":["DIGEST"]}"#,
    ]);
}

#[test]
fn a_job_that_sends_a_secret_has_one_whatever_it_looks_like() {
    assert_masks_with_values(&[
        r#"{"class":"ConfirmationMailer","args":[5507,"«ursiqDHfMudaxqB1ubyG»"]}"#,
        r#"{"class":"PasswordResetJob","args":[5507,"«ny_GyzRk1Qx5LLzEfQ86»"]}"#,
        r#"{"class":"SendMagicLinkJob","args":["ann@example.com","«UUID»"],"jid":"b4a577edbccf1d805744efa9"}"#,
        r#"{"Method":"SendPasswordReset","Arguments":["5507","\"«TOKEN»\""]}"#,
        r#"{"class":"PasswordResetJob","args":[5507,"UUID","«TOKEN»"]}"#,
        r#"{"class":"PasswordResetJob","args":["UUID","ApplicationMailerV2"]}"#,
        r#"{"class":"PasswordResetJob","args":[5507,{"session":"UUID"}]}"#,
        r#"{"class":"ResetCountersJob","args":[5507,"UUID"]}"#,
    ]);
}

#[test]
fn attributes_and_body_tell_on_each_other() {
    let shows = |body: &str, attributes: &[(&str, &str)]| {
        finds(
            &reading(&with_attributes(letter(body), attributes)),
            "482916",
        )
    };
    let code = r#"{"code":"482916"}"#;
    assert!(!shows(code, &[("template", "sign-in")]));
    assert!(!shows(r#"{"template":"sign-in"}"#, &[("code", "482916")]));
    assert!(!shows(r#"{"note":"tried 482916"}"#, &[("otp", "482916")]));
    assert!(shows(code, &[("template", "restock")]));
    assert!(shows(code, &[("errorType", "InvalidToken")]));
}

#[test]
fn a_celery_task_is_named_outside_its_arguments() {
    let task = |name: &str| {
        let arguments = json!([[48113, TOKEN], {}, {}]).to_string();
        let headers = json!({ "task": name, "argsrepr": format!("(48113, '{TOKEN}')") });
        letter(json!({ "body": base64(arguments), "headers": headers, "properties": {} }))
    };
    let reset = task("accounts.tasks.send_password_reset");
    assert_eq!(reading(&reset).preview, r#"[[48113,"[masked]"],{},{}]"#);
    assert!(finds(&reading(&reset), "48113") && !finds(&reading(&reset), TOKEN));
    let body = mask_for(&reset, Pointers::NONE).text(&reset.body);
    assert!(body.contains(r#""body":"[masked]""#) && !body.contains(TOKEN));
    assert!(finds(&reading(&task("reports.tasks.build")), TOKEN));
}

#[test]
fn one_time_codes_are_masked_and_other_codes_stay() {
    assert_masks_with_values(&[
        r#"{"verificationCode":"«482916»","reset_code":"«K7Q2XP»","ONE-TIME-CODE":"«4829»","2faCode":{"S":"«482 916»"}}"#,
        r#"{"countryCode":"4420","statusCode":"4001","errorCode":"60200","promoCode":"482916","smsCode":"DELIVERED"}"#,
        r#"{"code":"«482916»","template":"sign-in","country":{"code":"0044"}}"#,
        r#"{"type":"login","error":{"code":"131026"},"reply":{"code":60200,"message":"Invalid parameter"}}"#,
        r#"{"type":"restock","code":"482916"}"#,
        r#"{"emailCode":"«450981»","phoneCode":"0044"}"#,
        r#"{"codigoVerificacion":"«330192»"}"#,
        r#"{"email":"ann@example.com","confirmationCode":"«482916»"}"#,
        r#"{"hotel":"Astoria","confirmationCode":"84213977"}"#,
        r#"{"name":"Ann","confirmationCode":"HMX4T2"}"#,
        r#"{"triggerSource":"VerifyAuthChallengeResponse_Authentication","request":{"challengeAnswer":"«5»","codeParameter":"{####}"},"answer":"«Rex»"}"#,
        r#"{"type":"mfa","codes":["«482916»","«771204»"],"answers":["«Rex»"]}"#,
        r#"{"type":"quiz","answer":"Rex"}"#,
        "Your verification code is «482916». It lasts for 10 minutes.",
        "«482916» is your Acme code",
        "<p>Your code is <b>«482 916»</b></p>",
        "<smsCode>«482916»</smsCode> and verificationCode=«4829»&n=1",
        "Your booking confirmation code is 84213977, and your postal code is 94107",
    ]);
}

#[test]
fn signatures_and_official_numbers_are_masked() {
    assert_masks_with_values(&[
        r#"{"Stripe-Signature":"«t=1767225600,v1=DIGEST»","hmac":["«DIGEST»"],"SignatureVersion":"1"}"#,
        r#"[{"name":"X-Hub-Signature-256","value":"«sha256=DIGEST»"},{"signature":"Kind regards, Ann"}]"#,
        "X-Slack-Signature: «v0=DIGEST», retry 2",
        r#"{"ssn":"«123-45-6789»","nino":"«QQ 12 34 56 C»","cpf":"«123.456.789-09»","passport":{"country":"DE","number":"«C01X00T47»"}}"#,
        r#"{"number":"«X1234567»","type":"passport"}"#,
        r#"{"account_number":"«12345678»","sortCode":"«12-34-56»","accountId":"12345678","businessNumber":"12345678"}"#,
        r#"{"bank":{"name":"First","account":"«12345678»","routing":"«021000021»"},"error":"declined by bank: 40001"}"#,
        r#"{"accountNumber":"ACC-10442","taxId":"txi_1Nabc2345","ssn":"required"}"#,
        "no match for SSN «123-45-6789», routing number: «021000021»",
        "paid to «DE89370400440532013000» and «GB82 WEST 1234 5698 7654 32», not DE89370400440532013001",
    ]);
    let shown = |value| Mask::default().attribute("X-Signature", &text(value));
    assert_eq!([shown(DIGEST), shown("none")], ["[masked]", "none"]);
}

#[test]
fn a_code_is_masked_where_an_error_repeats_it() {
    let mask = Mask::new(&[], [r#"{"type":"sign-in","code":"482916"}"#]);
    assert_eq!(mask.text("no such row: 482916"), "no such row: [masked]");
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "https://a.example.com", "/reset", "/", "?", "&", "#", "=", ":", " ", "'", "\"", "\\", "%2F", "(", "[", "]", "é", "注",
    "code", "token", "signature", "ssn", "Your code is ", "cannot get ", "is invalid", "482916", "DE89370400440532013000",
    TOKEN, UUID,
];
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "args", "code", "answer", "type", "name", "value", "number", "ssn", "password", "signature", "smsCode",
    "url",
];

fn awkward_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        vec(select(PIECES), 0..8).prop_map(|pieces| Value::from(pieces.concat())),
        select(KEYS).prop_map(Value::from),
        Just(json!(482_916)),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((select(KEYS), inner.clone()), 0..4).prop_map(Value::from_iter),
            inner.prop_map(|value| Value::from(value.to_string())),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn json_stays_valid_whatever_its_names_say(value in awkward_json()) {
        let json = json!({ "template": "sign-in", "data": value }).to_string();
        for masked in [mask(&json), Mask::new(&[], [json.as_str()]).text(&json)] {
            prop_assert!(serde_json::from_str::<Value>(&masked).is_ok(), "{masked}");
        }
    }
}
