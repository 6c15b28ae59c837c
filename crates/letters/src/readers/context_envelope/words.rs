//! What the words of a key mean, in any letter case or style.

/// A set of meanings.
pub type Words = u64;

pub const ERROR: Words = 1 << 0;
pub const FAILED: Words = 1 << 1;
pub const DEAD: Words = 1 << 2;
pub const REFUSED: Words = 1 << 3;
pub const ORIGINAL: Words = 1 << 4;
pub const RAW: Words = 1 << 5;
pub const SOURCE: Words = 1 << 6;
pub const MESSAGE: Words = 1 << 7;
pub const BODY: Words = 1 << 8;
pub const PAYLOAD: Words = 1 << 9;
pub const EVENT: Words = 1 << 10;
pub const RECORD: Words = 1 << 11;
pub const TASK: Words = 1 << 12;
pub const REQUEST: Words = 1 << 13;
pub const DATA: Words = 1 << 14;
pub const MANY: Words = 1 << 15;
pub const TEXT: Words = 1 << 16;
pub const DETAIL: Words = 1 << 17;
pub const NOTES: Words = 1 << 18;
pub const REASON: Words = 1 << 19;
pub const TYPE: Words = 1 << 20;
pub const CODE: Words = 1 << 21;
pub const STACK: Words = 1 << 22;
pub const ATTEMPT: Words = 1 << 23;
pub const RETRY: Words = 1 << 24;
pub const RECEIVE: Words = 1 << 25;
pub const COUNT: Words = 1 << 26;
pub const NUMBER: Words = 1 << 27;
pub const LIMIT: Words = 1 << 28;
pub const TIME: Words = 1 << 29;
pub const ID: Words = 1 << 30;
pub const VERSION: Words = 1 << 31;
pub const CONSUMER: Words = 1 << 32;
pub const HOST: Words = 1 << 33;
pub const QUEUE: Words = 1 << 34;
pub const TOPIC: Words = 1 << 35;
pub const PARTITION: Words = 1 << 36;
pub const OFFSET: Words = 1 << 37;
pub const ARN: Words = 1 << 38;
pub const URL: Words = 1 << 39;
pub const ATTRIBUTES: Words = 1 << 40;
pub const RECEIPT: Words = 1 << 41;
pub const HANDLE: Words = 1 << 42;
pub const ENCODED: Words = 1 << 43;
pub const TRACING: Words = 1 << 44;
pub const COMMON: Words = 1 << 45;
/// A word that is not in the vocabulary.
pub const OTHER: Words = 1 << 46;

pub const FAILURE: Words = ERROR | FAILED | DEAD;
pub const ADDRESS: Words = QUEUE | TOPIC | ARN | URL;
pub const WHOLE_MESSAGE: Words = MESSAGE | BODY | PAYLOAD | EVENT;

const MAX_KEY_BYTES: usize = 64;
const MAX_WORD_BYTES: usize = 32;

#[rustfmt::skip]
fn meaning(word: &str) -> Option<Words> {
    Some(match word {
        "error" | "err" | "exception" | "exc" | "failure" | "fail" | "fault" | "problem" | "panic" | "throwable" => ERROR,
        "errors" | "exceptions" | "failures" | "faults" => ERROR | MANY,
        "failed" | "failing" | "errored" | "faulted" | "parked" | "unprocessed" | "unprocessable" | "undeliverable" => FAILED,
        "dead" | "dlq" | "dlt" | "poison" | "poisoned" => DEAD,
        "rejected" | "rejection" | "declined" | "bounced" | "denied" | "invalid" | "bad" => REFUSED | OTHER,

        "original" | "orig" => ORIGINAL,
        "raw" => RAW,
        "source" | "src" | "origin" | "incoming" | "inbound" | "received" => SOURCE,
        "message" | "msg" => MESSAGE,
        "messages" => MESSAGE | MANY,
        "body" => BODY,
        "payload" => PAYLOAD,
        "event" | "evt" => EVENT,
        "record" | "rec" | "input" => RECORD,
        "job" | "task" | "command" | "action" | "notification" => TASK,
        "request" | "req" => REQUEST,
        "data" | "content" | "value" | "item" | "envelope" => DATA,
        "records" | "events" => DATA | MANY,

        "text" | "description" | "desc" | "summary" => TEXT,
        "detail" => DETAIL | DATA,
        "details" => DETAIL,
        "meta" | "metadata" | "context" | "ctx" | "info" | "extra" | "header" | "headers" | "properties"
        | "diagnostics" | "history" => NOTES,
        "reason" | "cause" | "why" => REASON,
        "type" | "class" | "name" | "kind" | "fqcn" => TYPE,
        "code" | "status" => CODE,
        "stack" | "trace" | "traceback" | "backtrace" => STACK,

        "attempt" | "attempts" | "tries" | "try" => ATTEMPT,
        "retry" | "retries" | "retried" | "redelivery" | "redeliveries" => RETRY,
        "receive" | "delivery" => RECEIVE,
        "count" | "cnt" => COUNT,
        "number" | "num" | "no" | "made" | "total" => NUMBER,
        "max" | "maximum" | "limit" | "remaining" | "next" | "first" | "expires" => LIMIT,
        "at" | "on" | "time" | "timestamp" | "ts" | "date" => TIME,
        "id" | "uuid" => ID,
        "version" | "build" | "release" => VERSION,
        "consumer" | "worker" | "handler" | "processor" | "listener" | "subscriber" => CONSUMER,
        "service" | "app" | "application" | "function" | "lambda" | "component" | "host" | "pod" | "instance" => CONSUMER | HOST,
        "server" | "machine" | "node" | "thread" | "pid" | "team" | "namespace" => HOST,
        "queue" => QUEUE,
        "topic" => TOPIC,
        "partition" => PARTITION,
        "offset" => OFFSET,
        "arn" => ARN,
        "url" => URL,
        "attributes" | "attrs" => ATTRIBUTES,
        "receipt" | "md5" => RECEIPT,
        "handle" => HANDLE,
        "base64" | "b64" | "encoded" | "encoding" => ENCODED,
        "correlation" | "span" | "traceparent" | "env" | "environment" | "deduplication" | "retryable" | "retriable"
        | "transient" | "permanent" | "execution" | "invocation" | "cluster" | "broker" | "brokers"
        | "tenant" | "region" | "stage" | "shard" => TRACING,
        "key" | "group" | "step" | "sequence" | "severity" | "category" | "position" | "schema" | "duration" => COMMON,

        // German, Spanish, Portuguese and French.
        "fehler" | "ausnahme" | "excepcion" | "excepción" | "erro" | "erreur" => ERROR,
        "ursprungs" | "urspruengliche" | "ursprüngliche" => ORIGINAL,
        "nachricht" | "meldung" | "mensaje" | "mensagem" => MESSAGE,
        "cuerpo" | "corpo" | "corps" => BODY,
        "nutzlast" | "nutzdaten" => PAYLOAD,
        "ereignis" | "evento" => EVENT,
        "daten" | "inhalt" | "datos" | "contenido" | "dados" | "donnees" => DATA,
        "grund" | "ursache" | "motivo" | "causa" | "razon" | "raison" => REASON,
        "typ" | "tipo" => TYPE,
        "codigo" => CODE,
        "versuche" | "intentos" | "tentativas" | "tentatives" => ATTEMPT,
        "reintentos" => RETRY,
        "zeit" | "zeitpunkt" | "zeitstempel" | "datum" | "fecha" | "horodatage" => TIME,
        "dienst" | "servicio" | "servico" => CONSUMER | HOST,
        "mandant" => TRACING,

        "x" | "of" | "is" | "by" | "last" | "latest" | "final" | "root" | "approximate" | "processing" | "letter"
        | "lettered" | "sqs" | "aws" | "kafka" | "json" | "string" | "str" | "object" | "obj" | "utc" | "ms" => 0,
        _ => return None,
    })
}

/// Whether a text can tell of a failure or a position, or hold JSON in a string. Few messages do,
/// and this search for literals is all that the others cost.
pub fn speaks_of_failure(text: &str) -> bool {
    let stems = verbose!(
        r#"err | Err | ERR | xception | XCEPTION | exc_ | fail | Fail | FAIL | "fault | Fault | reason | Reason | REASON
        | "cause | Cause | stack | Stack | STACK | raceback | dlq | Dlq | DLQ | dead | Dead | DEAD
        | roblem | "panic | hrowable | "why" | ehler | usnahme | xcepci | otivo | "\{\\
        | offset | Offset | OFFSET | functionArn | partnerResourceArn"#
    );
    stems.is_match(text)
}

/// The meanings in a key.
#[derive(Clone, Copy, Default)]
pub struct Name {
    pub all: Words,
    /// Of the word that says what the value is, as `id` does in `originalMessageId`.
    last: Words,
}

impl Name {
    pub fn of(key: &str) -> Self {
        let mut name = Self::default();
        if key.len() > MAX_KEY_BYTES {
            return name.and(OTHER);
        }
        for word in words(key) {
            let mut buffer = [0_u8; MAX_WORD_BYTES];
            let known = buffer.get_mut(..word.len()).and_then(|lower| {
                lower.copy_from_slice(word);
                lower.make_ascii_lowercase();
                name.and_known(str::from_utf8(lower).ok()?)
            });
            name = known.unwrap_or(name.and(OTHER));
        }
        name
    }

    pub fn has(self, words: Words) -> bool {
        self.all & words != 0
    }

    pub fn is_only(self, words: Words) -> bool {
        self.all & !words == 0
    }

    pub fn ends_in(self, words: Words) -> bool {
        self.last & words != 0
    }

    /// As a member of a group: `reason` under `failure` is a failure's reason, but `queue` there is
    /// no failure queue.
    pub fn within(self, group: Words) -> Self {
        let stands_alone = self.has(CONSUMER | QUEUE | TOPIC | ORIGINAL | FAILED)
            || self.has(PAYLOAD) && group & ERROR != 0;
        match self.has(OTHER) || stands_alone && group & FAILURE != 0 {
            true => self,
            false => Self {
                all: self.all | group,
                ..self
            },
        }
    }

    fn and(self, word: Words) -> Self {
        Self {
            all: self.all | word,
            last: if word & !ENCODED == 0 {
                self.last
            } else {
                word
            },
        }
    }

    /// A word, or several that are run together as in `errormessage`.
    fn and_known(self, word: &str) -> Option<Self> {
        meaning(word).map(|whole| self.and(whole)).or_else(|| {
            (2..word.len().saturating_sub(1)).find_map(|at| {
                let (head, tail) = word.split_at_checked(at)?;
                self.and(meaning(head)?).and_known(tail)
            })
        })
    }
}

/// Splits at punctuation and before capitals, so that `SQSMessage_id` has three words.
fn words(key: &str) -> impl Iterator<Item = &[u8]> {
    let parts = (key.as_bytes()).split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    parts.flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let starts_word = |&at: &usize| {
                rest[at].is_ascii_uppercase()
                    && (!rest[at - 1].is_ascii_uppercase()
                        || rest.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            };
            let end = (1..rest.len()).find(starts_word).unwrap_or(rest.len());
            let (word, tail) = rest.split_at(end);
            rest = tail;
            (!word.is_empty()).then_some(word)
        })
    })
}
