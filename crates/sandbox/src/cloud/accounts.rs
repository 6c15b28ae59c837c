//! STS's `AssumeRole`, and the other accounts that it opens.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use serde_json::json;

use super::lock;
use crate::{
    exchange::{Call, Upstream},
    ids::uuid,
    protocol::{Refusal, Reply, Service},
};

#[derive(Default)]
pub struct Accounts(Mutex<Vec<Account>>);

struct Account {
    role: String,
    external_id: String,
    region: String,
    access_key: String,
    sqs: Arc<Upstream>,
}

impl Accounts {
    pub fn add(&self, role: &str, external_id: &str, region: &str, sqs: Upstream) {
        lock(&self.0).push(Account {
            role: role.into(),
            external_id: external_id.into(),
            region: region.into(),
            access_key: uuid(),
            sqs: sqs.into(),
        });
    }

    pub fn assume(&self, call: &Call) -> Result<Reply> {
        let (form, accounts): (HashMap<_, _>, _) =
            (form_urlencoded::parse(&call.body).collect(), lock(&self.0));
        let is = |name, value: &str| form.get(name).is_some_and(|given| given == value);
        let account = accounts
            .iter()
            .find(|account| is("RoleArn", &account.role) && is("ExternalId", &account.external_id));
        let credentials = json!({
            "AccessKeyId": account.ok_or(Refusal::denied(Service::Sts))?.access_key,
            "SecretAccessKey": "dummy",
            "SessionToken": "dummy",
            "Expiration": "2100-01-01T00:00:00Z",
        });
        Service::Sts.reply(&json!({ "AssumeRoleResponse": { "AssumeRoleResult": { "Credentials": credentials } } }))
    }

    pub fn of(&self, call: &Call) -> Option<Arc<Upstream>> {
        let accounts = lock(&self.0);
        let account = accounts
            .iter()
            .find(|account| call.signer() == Some((&account.access_key, &account.region)));
        Some(account?.sqs.clone())
    }
}
