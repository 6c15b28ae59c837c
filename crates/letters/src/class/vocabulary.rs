//! Words that tell a cause from data, for the fingerprint and for suggested merges.

use std::{collections::HashSet, sync::LazyLock};

pub type Words = LazyLock<HashSet<&'static str>>;

pub fn set_of(words: &'static str) -> HashSet<&'static str> {
    words.split_whitespace().collect()
}

/// Services and providers.
pub static PROVIDERS: Words = Words::new(|| {
    set_of(
        "adyen affirm algolia amazonaws amex avalara aws azure bigquery braintree cassandra checkout cloudflare datadog
        dhl dpd dynamodb elasticsearch fedex firebase github gls google googleapis hubspot infobip kafka kinesis klarna
        lambda mailchimp mailgun mastercard memcached messagebird mollie mongo mongodb mysql netsuite okta openai
        opensearch oracle paypal plivo postgres postmark quickbooks rabbitmq redis salesforce sendgrid ses shopify sinch
        slack snowflake sns sqs stripe taxjar telnyx twilio ups usps visa vonage worldpay xero zendesk",
    )
});

/// Verbs, states, faults, types, fields and the parts of a system. A name seldom has one of them.
pub static CAUSES: Words = Words::new(|| {
    set_of(
        "add apply authorize build cancel capture charge close commit connect copy create decode delete deliver download
        encode execute export fetch find get head import insert list load lock login lookup merge move open parse patch
        post publish put query read refund remove render reserve save search select send ship sign start stop submit
        sync update upload upsert validate verify void write
        abort active bad blank broken busy complete conflict corrupt dead deadlock done down draft duplicate empty error
        exception failure fatal fault forbidden found fraud frozen full gone held idle illegal inactive insufficient
        internal invalid large late limit lost many mismatch no none not null nil nan offline ok overflow paid quota
        ready reset retry sent slow stale stolen timeout too unavailable undefined unknown unreachable true false
        array bool boolean bytes decimal dict double float int integer number object str string tuple
        address age amount at body carrier category city code count country currency date description email id items
        key locale method name password phone postcode price quantity region size sku state status street tax time title
        token total type url version weight zip
        account accounts api auth billing cache cart catalog customer customers database db gateway inventory invoice
        invoices ledger order orders payment payments product products queue server service sms stock storage user
        users",
    )
});

/// Other words that errors often have. A name can have one too, but seldom only these.
static COMMON: Words = Words::new(|| {
    set_of(
        "about after again all already and any are been before but by can cannot could did do does for from has have in
        into is it may more must never now of off on only or other out over than that the this to under until was were
        when while will with without yes yet
        available basic current default early external express final first free high last live local long low main
        manual max maximum min minimum missing mobile monthly new next normal old online pending premium primary
        private production public remote required same sandbox secondary short small staging standard temporary test
        trial urgent valid wrong
        access ack call change check confirm exec fail fin handle hold init mark match notify pay print process
        receive reject release renew return run scan schedule set syn transfer use wait
        admin agent approval attachment attempt backup balance batch booking branch buffer business campaign
        card case cash certificate claim cluster color colour config connection contact content contract coupon courier
        credit data day debit delivery depth deposit device discount disk document domain entry fee file filter folder
        form funds gender gift group guest header height home host iban image index info input item label language
        length licence license line link location log mail manager media member memory merchant meter node note
        notification offer office option output owner package page parcel partner path payload payout peer pickup
        pipe policy pool port printer profile proxy push rate receipt recipient record reference replica report
        request reservation response review room route row rule seat sender sensor session setting shipment
        shipping shop signature site slot socket store subscription supplier support tag team tenant text thread ticket
        transaction unit value vat video voucher wallet warehouse web webhook width window zone
        com csv dns grpc html http https json net org pdf smtp sql ssl svc tcp tls xml
        adresse auftrag bestellung betrag datei karte konto kunde lieferung nachname ort rechnung versand vorname zahlung
        carte client commande compte facture fichier livraison montant paiement remboursement
        archivo cliente cuenta dirección envío factura importe pago pedido reembolso tarjeta usuario
        cartão conta entrega fatura pagamento fattura ordine заказ клиент оплата платёж счёт
        订单 支付 库存 用户 商品 退款 注文 在庫 決済",
    )
});

/// Nouns for what sort of thing a message is, or for who handles it. What they name can be the cause.
pub static KINDS: Words = Words::new(|| {
    set_of(
        "acquirer action algorithm api app application attribute backend bank bucket carrier category cause channel class
        codec collection column command component connector database decline dependency driver engine entity enum env
        environment error event exception failure feature field flag format function gateway handler integration job
        kind level message method mime mode model module network op operation outcome param parameter permission phase
        plan platform processor properties property protocol provider psp queue reason resource result role routing
        schema scheme scope service sort source stage status step strategy stream system table task template tier topic
        transport type upstream vendor version via worker workflow
        anbieter dienst fehler feld felder grund spalte tabelle typ zustand champ colonne erreur fournisseur motif
        prestataire statut campo columna coluna colonna errore fornitore motivo proveedor provedor servicio serviço
        servizio tabla tipo versión versão versione kolom veld поле провайдер сервис статус тип
        服务 状态 类型 版本 種別",
    )
});

/// Nouns for those whose name differs from one message to the next.
pub static OWNERS: Words = Words::new(|| {
    set_of(
        "account author city client company customer employee guest host login member merchant node org organization
        owner patient peer player recipient seller shop slug store tenant user username vendor workspace",
    )
});

/// `word` is in lower case, and may be a plural.
pub fn is_known(word: &str) -> bool {
    let lists = [&COMMON, &CAUSES, &KINDS, &PROVIDERS];
    let mut forms = [word].into_iter().chain(word.strip_suffix('s'));
    forms.any(|form| lists.iter().any(|list| list.contains(form)))
}

/// As `expired` and `declined` are.
pub fn is_state(word: &str) -> bool {
    word.len() > 4 && word.ends_with("ed")
}

/// Whether `text` is made of the words of programs and of `kinds`, as `gift card` is. An identifier or
/// a host may end in any word: `stolen_wheel`, `api.stripe.dev`.
pub fn is_wording(text: &str, kinds: &[String]) -> bool {
    let is_name = text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase);
    let mut words = words_in(text);
    if words.len() > 1 && !text.contains([' ', '-']) {
        words.pop();
    }
    !words.is_empty()
        && (words.iter())
            .all(|word| is_known(word) || !is_name && is_state(word) || kinds.contains(word))
}

/// The words of a phrase or an identifier, in lower case.
pub fn words_in(text: &str) -> Vec<String> {
    let (mut spaced, mut follows_small) = (String::with_capacity(text.len()), false);
    for c in text.chars() {
        if follows_small && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        follows_small = c.is_lowercase();
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty()).map(String::from))
}

pub fn is_file(text: &str) -> bool {
    let extension = verbose!(
        r"(?i-u) \. ( pdf | csv | tsv | txt | xml | json | html? | docx? | xlsx? | pptx? | od[st] | rtf | eml | png | jpe?g
        | gif | webp | heic | tiff? | svg | bmp | psd | ico | mp[34] | mov | mkv | avi | wav | zip | gz | tar | parquet
        | avro | dat ) $"
    );
    extension.is_match(text)
}
