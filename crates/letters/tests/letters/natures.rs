use nixie_letters::{nature, same_function};

#[test]
fn errors_are_transient_permanent_or_unknown() {
    #[rustfmt::skip]
    let cases = [
        (Some("Sandbox.Timedout"), "Task timed out after 3.00 seconds", Some(false)),
        (None, "quote failed: HTTP 503", Some(false)),
        (None, "Request failed with status code 429", Some(false)),
        (Some("ProvisionedThroughputExceededException"), "", Some(false)),
        (Some("Error"), "connect ECONNREFUSED", Some(false)),
        (Some("TypeError"), "fetch failed", Some(false)),
        (None, "deadlock detected", Some(false)),
        (Some("ValidationError"), "timeout_ms is required", Some(true)),
        (Some("TypeError"), "Cannot read properties of undefined", Some(true)),
        (Some("json.decoder.JSONDecodeError"), "Expecting value", Some(true)),
        (None, "violates foreign key constraint", Some(true)),
        (None, "HTTP 422", Some(true)),
        (None, "HTTP 403", Some(true)),
        (None, "order 503 has 400 items", None),
        (Some("SyntaxError"), "Unexpected token < in 502 Bad Gateway", Some(false)),
        (Some("KeyError"), "'timeout'", Some(true)),
        (None, "product 'Timeout cushion' has no picture", None),
        (Some("NonRetryableError"), "HTTP 503", Some(true)),
        (None, "query failed (SQLSTATE 40001)", Some(false)),
        (Some("ObjectOptimisticLockingFailureException"), "Row was updated", Some(false)),
        (None, "getaddrinfo EAI_AGAIN tax.internal", Some(false)),
        (Some("OSError"), "[Errno 28] No space left on device", Some(false)),
        (Some("ExpiredTokenException"), "The security token is expired", Some(false)),
        (None, "451 4.7.1 Greylisted", Some(false)),
        (None, "550 5.1.1 User unknown", Some(true)),
        (None, "Runtime exited with error: signal: killed", Some(true)),
        (None, "relation \"refunds\" does not exist", Some(true)),
        (None, "seat 14C is already held", Some(true)),
        (Some("ValidationException"), "x\nCaused by: java.net.ConnectException: refused", Some(false)),
        (Some("TimeoutError"), "x\nCaused by: Interrupted", Some(false)),
    ];
    for (error_type, text, permanent) in cases {
        assert_eq!(
            nature(error_type, Some(text)).map(|nature| nature.permanent),
            permanent,
            "{text}"
        );
    }
    assert_eq!(nature(None, None), None);
}

#[test]
fn a_function_is_the_same_whatever_its_qualifier() {
    let arn = "arn:aws:lambda:eu-west-1:123456789012:function:ship:$LATEST";
    for (configured, same) in [
        ("ship", true),
        ("ship:live", true),
        ("123456789012:function:ship", true),
        (
            "arn:aws:lambda:eu-west-1:123456789012:function:ship:7",
            true,
        ),
        ("shipping", false),
        ("", false),
        ("999999999999:function:ship", false),
        ("arn:aws:lambda:us-east-1:123456789012:function:ship", false),
    ] {
        assert_eq!(same_function(configured, arn), same, "{configured}");
    }
}
