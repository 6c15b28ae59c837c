//! What follows a secret's name in an error, and is its cause.

use std::collections::BTreeSet;

use crate::{failure, masking::assert_masks};

#[test]
fn a_cause_after_a_secrets_name_is_shown_and_keeps_its_own_class() {
    let causes = [
        "invalid_grant",
        "temporarily_unavailable",
        "slow_down",
        "expired",
        "401 Unauthorized",
        "ECONNRESET",
        "token is malformed",
        r#"{"error":"consent_required"}"#,
    ];
    let mut classes = BTreeSet::new();
    for cause in causes {
        let error = format!("could not renew the access token: {cause}");
        let reading = failure(&error);
        assert_eq!(reading.error_text, Some(error));
        classes.insert(reading.fingerprint);
    }
    assert_eq!(classes.len(), causes.len());
}

#[test]
fn statuses_and_complaints_stay() {
    assert_masks(&[
        "token: 401",
        "api_key: rate-limited",
        "secret: ETIMEDOUT",
        "password: Required",
        "Authorization: pending",
        "failed to get token: oauth2: server is down",
        "failed to get token: AADSTS700082",
        "cannot find the specified secret: prod/payments",
        "failed to reset password: user not found",
        "could not send verification code: 21211 is no phone",
        r#"{"password":["is too short (minimum is 8 characters)","can't be blank"],"token":"has expired"}"#,
        r#"{"password":[{"error":"too_short","count":8}],"apiKey":{"_errors":["Required"]}}"#,
        "{'password': [ErrorDetail(string='This password is too common.', code='password_too_common')]}",
        r#"{:password=>["is too short"]}"#,
    ]);
}

#[test]
fn a_secrets_own_name_and_a_bare_labels_cause_stay() {
    assert_masks(&[
        "credentials: NoCredentialProviders",
        "token: slow_down",
        "token: i/o timeout",
        "token: x509: certificate has expired",
        "secret: prod/db/main",
        "secret: payments-api-key not found",
        r#"secret: "orders-db" does not exist"#,
        "missing secret: 'db-creds-v2'",
        "get secret: STRIPE_API_KEY",
        "no value for secret=prod/db",
        "cannot read the secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-AbCdEf",
        "cannot load the signing key: S3AccessDenied",
        "could not renew the access token: code=invalid_grant",
        r#"could not renew the access token: {"code":401,"reason":"gone"}"#,
    ]);
    let class = |name| failure(&format!("secret: {name} not found")).fingerprint;
    assert_ne!(class("orders-database"), class("payments-database"));
}

#[test]
fn what_a_person_chose_is_no_cause_for_being_words() {
    assert_masks(&[
        "invalid secret: «correct-horse-battery»",
        "bad client secret: «my_super_secret»",
        "db secret: «swordfish»",
        "invalid api key: «test-key-123»",
        "invalid credentials: «admin:changeme»",
        "credentials: «admin/changeme»",
        "token: «swordfish»",
        "invalid token: «XKQRT-WPLMZ-BVCXD»",
        "failed to verify pin: «1234» is wrong",
        "failed to check cvv: «123» rejected",
        "seed phrase: «abandon ability able»",
        "invalid token «xKqevBamZpcLsfTwYdgR»",
        "reset token «ae5b5d1c-42d8-413b-8b8a-d16e2ad99343» has expired",
    ]);
}

#[test]
fn a_cause_has_one_class_whether_or_not_its_token_is_masked() {
    let class = |token| failure(&format!("token {token} has expired")).fingerprint;
    assert_eq!(
        class("xKq3vB7mZp2Ls9TwYd4R"),
        class("ae5b5d1c-42d8-413b-8b8a-d16e2ad99343")
    );
}

#[test]
fn a_value_in_the_same_place_is_still_masked() {
    assert_masks(&[
        "could not renew the access token: «xKq3vB7mZp2Ls9TwYd4R»",
        "failed to set password: «hunter2»",
        "cannot log in with password: «swordfish»",
        "wrong password: «correct_horse»",
        "could not check otp: «482916»",
        "password=«hunter2» and cvv: «401»",
        "secret: «swordfish»",
        r#"{"password":"«must-love-dogs»","secret":"«Expired@123»","pwd":"«'swordfish' is too short»"}"#,
    ]);
}
