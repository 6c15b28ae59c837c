//! Words that tell a cause from data when there are too few messages for counts to tell.

use std::{collections::HashSet, sync::LazyLock};

type Words = LazyLock<HashSet<&'static str>>;

macro_rules! words {
    ($text:literal) => {
        LazyLock::new(|| $text.split_whitespace().collect())
    };
}

/// Services and providers.
pub static PROVIDERS: Words = words!(
    "adyen algolia amazonaws amex avalara aws azure braintree cassandra checkout cloudflare datadog dhl dpd dynamodb
    elasticsearch fedex firebase github gls google googleapis hubspot kafka kinesis klarna lambda mailchimp mailgun
    mastercard memcached messagebird mollie mongo mongodb mysql okta openai opensearch oracle paypal plivo postgres
    postmark rabbitmq redis salesforce sendgrid ses sinch slack sns sqs stripe twilio ups usps visa vonage worldpay
    zendesk"
);

/// Verbs, states, faults, types, fields and the parts of a system.
pub static CAUSES: Words = words!(
    "add apply authorize build cancel capture charge close commit connect copy create decode delete deliver download
    encode execute export fetch find get head import insert list load lock login lookup merge move open parse patch
    post publish put query read refund remove render reserve save search select send ship sign start stop submit
    sync update upload upsert validate verify void write
    abort active bad blank broken busy complete conflict corrupt dead deadlock done down draft duplicate empty error
    exception failure fatal fault forbidden found fraud frozen full gone held idle illegal inactive insufficient
    internal invalid large late limit lost many mismatch no none not null nil nan offline ok overflow paid quota ready
    reset retry sent slow stale stolen timeout too unavailable undefined unknown unreachable true false
    array bool boolean bytes decimal dict double float int integer number object str string tuple
    address age amount at body carrier category city code count country currency date description email id items
    key locale method name password phone postcode price quantity region size sku state status street tax time title
    token total type url version weight zip
    account accounts api auth billing cache cart catalog customer customers database db gateway inventory invoice
    invoices ledger order orders payment payments product products queue server service sms stock storage user users"
);

/// What stands before the name of a cause.
pub static BEFORE_CAUSES: Words = words!(
    "action argument attribute cannot carrier class code column columns command constant constraint could enum errno
    error event exception feature field fields flag function gateway handler header index job key keys method missing
    model models module not op operation option param parameter permission processor properties property provider queue
    reading reason relation required role schema scope service setting stage state status step table task template
    topic type variable version
    campo campos champ champs codice código coluna colonna colonne columna dienst erreur errore estado état fehler
    feld felder fournisseur kolom pole proveedor servicio serviço servizio spalte stato statut tabelle tabla veld
    zustand код поле сервис статус"
);

/// What follows the name of a cause, at once or after one more word.
pub static AFTER_CAUSES: Words = words!(
    "api attribute blank column defined error exception field gateway header method must null parameter property
    provider required service table undefined
    erforderlich obligatoire obligatorio obrigatório requis"
);

/// What stands before a name that differs from one message to the next.
pub static BEFORE_DATA: Words = words!(
    "account author city client company customer employee guest host login member merchant node org organization
    owner patient peer player recipient seller shop slug store tenant user username vendor workspace"
);
