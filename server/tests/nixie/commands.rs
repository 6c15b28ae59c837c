use nixie_testkit::*;
use serde_json::json;
use tokio::process::Command;

async fn refuses_to_start(command: &mut Command, words: &str) {
    let finished = Finished::run(command, "").await;
    assert!(
        finished.status == 2
            && finished.error.lines().count() == 1
            && finished.error.contains(words),
        "{words}: {finished:?}"
    );
    assert!(!finished.error.contains("hunter2"));
}

#[tokio::test]
async fn a_wrong_config_stops_start_up_with_its_line() {
    let world = World::prepare("orders").await;
    let queue = "[[queues]]\nname = 'a'\nurl = 'http://127.0.0.1/1/a'\n";
    let route = "public_url = 'http://127.0.0.1'\n[[alert_routes]]\nname = 'chat'\n";
    for (config, words) in [
        (
            format!("{queue}intake = 'move'\nregion = 'Ireland'"),
            "line 5: a region is written",
        ),
        (
            format!("{queue}intake = 'move'\nrole = 'nixie'"),
            "line 5: a role is an ARN",
        ),
        (
            format!(
                "{queue}intake = 'move'\nregion = 'eu-west-1'\nsource = 'https://sqs.us-east-1.amazonaws.com/1/b'"
            ),
            "line 6: this URL is not in the queue's region",
        ),
        (
            format!("{queue}intake = 'move'\nalerts = {{ depth = 0 }}"),
            "line 5: `depth`",
        ),
        (
            "[[alert_routes]]\nname = 'chat'".into(),
            "needs `public_url`",
        ),
        (route.into(), "line 3: a route has one of"),
        (
            format!("{route}owners = ['chekout']"),
            "line 4: no queue in this file has this `owner`",
        ),
        (
            format!("{route}on = ['frist_message']"),
            "line 4: unknown variant",
        ),
        (format!("{route}slack = 'hunter2'"), "line 4: this is a URL"),
        (
            format!("{route}slack = {{ env = 'CHAT_URL' }}"),
            "line 4: the environment variable CHAT_URL is not set",
        ),
        (
            format!("{route}webhook = 'http://127.0.0.1'\nsecret = 'hunter2'"),
            "line 5: a webhook's `secret`",
        ),
        (
            format!("{route}email = ['ops@example.com']"),
            "line 4: `email` needs an [smtp] table",
        ),
        (
            "[smtp]\nurl = 'smtp://nixie:hunter2@127.0.0.1'\nfrom = 'nixie@example.com'".into(),
            "line 2: the SMTP `url`",
        ),
        (
            "[cloudwatch]\nnamespace = 'AWS/SQS'".into(),
            "line 2: a `namespace`",
        ),
        ("\nlisten = 8080".into(), "line 2: invalid type"),
        (
            "listen = '8080'".into(),
            "line 1: `listen` is an address and a port",
        ),
        (
            "public_url = 'nixie.example.com'".into(),
            "line 1: `public_url`",
        ),
        ("[[queues]\n".into(), "line 1"),
        (
            format!("{queue}intake = 'move'\nbusines_keys = []"),
            "line 5: unknown field `busines_keys`",
        ),
        (queue.into(), "line 2: this queue has no `intake`"),
        (format!("{queue}intake = 'drain'"), "line 4"),
        (
            format!("{queue}intake = 'copy'\nstale_after = '7'"),
            "line 5: `stale_after`",
        ),
        (
            format!("{queue}intake = 'copy'\npolicy = {{ require_rehearsal = true }}"),
            "line 5: `require_rehearsal` needs",
        ),
        (
            format!("{queue}intake = 'copy'\n[queues.policy]\naprovers = 2"),
            "line 6: unknown field `aprovers`",
        ),
        (
            format!(
                "{queue}intake = 'copy'\nstaging = {{ url = 'http://127.0.0.1/1/s', dlq = 'http://127.0.0.1/1/a' }}"
            ),
            "line 5: Nixie takes this queue in",
        ),
        (
            format!("{queue}intake = 'move'\nbusiness_keys = ['orderId']"),
            "line 5: `business_keys` lists JSON Pointers",
        ),
        (
            format!("{queue}intake = 'move'\nmask = ['ssn']"),
            "line 5: `mask` lists JSON Pointers",
        ),
        (
            format!("{queue}intake = 'move'\nlog_groups = ['my group']"),
            "line 5: `log_groups`",
        ),
        (
            "keep_failures_for = 'long'".into(),
            "line 1: `keep_failures_for`",
        ),
        (
            format!("{queue}intake = 'move'\nsource = 'arn:aws:sqs:eu-west-1:1:a'"),
            "line 5: write a queue's URL",
        ),
        (
            format!("{queue}intake = 'move'\nsource = 'http://127.0.0.1/1/a'"),
            "line 3: this is a `source`",
        ),
        (
            format!("{queue}intake = 'move'\n{queue}intake = 'move'"),
            "line 6: another queue has this name",
        ),
    ] {
        world.write_config(&config);
        refuses_to_start(&mut world.command("serve"), words).await;
    }
    refuses_to_start(
        &mut world.command("serve --config missing.toml"),
        "missing.toml",
    )
    .await;
    refuses_to_start(
        world.command("serve").env_remove("NIXIE_CONFIG"),
        "--config",
    )
    .await;
}

#[tokio::test]
async fn a_wrong_key_or_database_stops_start_up_with_the_fix() {
    let world = World::start().await;
    let no_server = format!(
        "postgres://nixie:hunter2@localhost/nixie?host={}",
        world.folder.path().display()
    );
    for (variable, value, words) in [
        ("NIXIE_SECRET_KEY", "", "openssl rand"),
        ("NIXIE_SECRET_KEY", "hunter2", "not 32 bytes"),
        (
            "NIXIE_SECRET_KEY",
            OTHER_KEY,
            "does not match this database",
        ),
        ("DATABASE_URL", "", "DATABASE_URL is not set"),
        (
            "DATABASE_URL",
            "mysql://nixie:hunter2@localhost",
            "not a Postgres address",
        ),
        ("DATABASE_URL", &no_server, "check DATABASE_URL"),
        ("AWS_REGION", "", "AWS_REGION"),
    ] {
        let mut command = world.command("serve");
        refuses_to_start(
            if value.is_empty() {
                command.env_remove(variable)
            } else {
                command.env(variable, value)
            },
            words,
        )
        .await;
    }
    world.write_config(&format!(
        "listen = '{}'",
        world.url().trim_start_matches("http://")
    ));
    refuses_to_start(&mut world.command("serve"), "cannot listen").await;
}

#[tokio::test]
async fn messages_sealed_under_an_old_key_still_replay() {
    let mut world = World::start().await;
    world.park(&orders(0..2)).await;
    world.kill().await;
    world.nixie = Some(
        Nixie::start(
            world
                .command("serve")
                .env("NIXIE_SECRET_KEY", OTHER_KEY)
                .env("NIXIE_OLD_SECRET_KEYS", KEY),
        )
        .await,
    );
    world.park(&orders(2..4)).await;
    let consumer = world.source.accept_all();
    world.replay(json!({})).await;
    consumer.expect(&orders(0..4)).await;
}

#[tokio::test]
async fn a_new_account_and_its_token_work_beside_a_local_database() {
    let mut world = World::prepare("orders").await;
    // Postgres drops root, and has to get through this folder.
    std::fs::set_permissions(
        &world.folder,
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let local = |arguments: &str| {
        let mut command = world.command(&format!("{arguments} --local-db data"));
        command.env_remove("DATABASE_URL");
        command
    };
    let add = async |name: &str, password| {
        Finished::run(
            &mut local(&format!(
                "user add {name} --role triager --role auditor --password-stdin"
            )),
            password,
        )
        .await
    };
    assert_eq!(add("support", "correct horse\r\n").await.status, 0);

    let nixie = Nixie::start(&mut local("serve")).await;
    assert_eq!(add("Support", "correct horse").await.status, 1);
    assert_eq!(add("second", "short\n").await.status, 2);
    assert_eq!(
        Finished::run(&mut local("token create nobody"), "")
            .await
            .status,
        1
    );
    let token = Finished::run(&mut local("token create support"), "")
        .await
        .out;
    assert_eq!(
        Caller::new(&nixie.url, token.strip_suffix('\n').unwrap())
            .list("/audit?actor=system:cli")
            .await
            .len(),
        2
    );
    world.nixie = Some(nixie);
    Browser::signed_in(&world, "support").await;
    assert_eq!(world.nixie.take().unwrap().terminate().await, Some(0));
}

#[tokio::test]
async fn a_roles_queue_is_checked_against_the_config_before_the_first_start() {
    let world = World::prepare("orders").await;
    let add = |more: &str| world.command(&format!("user add {more} --password-stdin"));
    let refused = Finished::run(&mut add("night --role triager:ordres"), PASSWORD).await;
    assert!(
        refused.status == 2 && refused.error.contains("ordres"),
        "{refused:?}"
    );
    let mut right = add("night --role triager:orders --email night@example.com");
    let added = Finished::run(&mut right, PASSWORD).await;
    assert_eq!((added.status, added.error.as_str()), (0, ""));

    let mut blind = add("day --role triager:ordres");
    let warned = Finished::run(blind.env_remove("NIXIE_CONFIG"), PASSWORD).await;
    assert!(
        warned.status == 0 && warned.error.contains("is not checked"),
        "{warned:?}"
    );

    assert_eq!(world.run("user email day day@example.com").await.status, 0);
    let world = world.serving().await;
    for name in ["day", "night"] {
        let account = world
            .acting("admin")
            .get(&format!("/accounts/{name}"))
            .await;
        assert_eq!(account.ok()["email"], format!("{name}@example.com"));
    }
}

#[tokio::test]
async fn a_command_whose_reader_has_gone_ends_quietly() {
    let world = World::prepare("orders").await;
    for arguments in ["audit verify", "keys", "completions bash"] {
        let (_, unread) = std::io::pipe().unwrap();
        let mut command = world.command(arguments);
        assert!(
            command.stdout(unread).status().await.unwrap().success(),
            "{arguments}"
        );
    }
}
