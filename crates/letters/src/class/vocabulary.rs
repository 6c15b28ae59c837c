//! Tells a payload's values that can name a cause from those that are only its data.

use super::quotes::is_sentence;

/// Whether the field under these keys, the outer one first, says what sort of thing its message is, or
/// who handles it.
pub fn names_a_kind([outer, key]: [&str; 2]) -> bool {
    let kind = verbose!(
        r"(?i-u) ( type | kind | class | provider | service | version | gateway | processor | vendor | psp | backend
        | upstream | integration | connector | driver | engine | protocol | platform | carrier | channel
        | status | stage | step | phase | mode | event | action | operation | \bop | method | command | task | job
        | handler | function | queue | topic | stream | table | collection | bucket | schema | template | model
        | field | column | property | attribute | permission | scope | feature | source | env(ironment)?
        | error | exception | reason | cause | failure | result | outcome ) (e?s)?
        ( [-_.\ ]? (name|id|code|key|slug|host|url|message|text) s? )? $"
    );
    kind.is_match(key) || kind.is_match(&format!("{outer}.{key}"))
}

/// Whether errors have these words for reasons of their own, so that a payload has them only by chance.
pub fn is_error_wording(value: &str) -> bool {
    let common = verbose!(
        r"(?i-u) ^ ( [a-z]* (error|exception) | (?-i: [a-z]{3,}ed | [A-Z]{3,}ED | [a-z]{1,2} ) | [a-z0-9] | the | and | for | not | was | has | are | from | with | all | any | new
        | true | false | null | nil | none | undefined | unknown | default | empty | missing | invalid | valid | timeout
        | string | number | integer | object | array | text | json | xml | https? | api | url | get | post | put
        | create | update | delete | read | write | open | send | sync | retry | import | export | upload | download
        | request | response | connection | server | client | database | cache | file | image | record | message | data
        | order | payment | card | refund | charge | invoice | account | user | customer | product | item | stock | price
        | e-?mail | sms | phone | address | name | date | time | amount | total | balance | credit | bank | tax | shipping
        | delivery | booking | subscription | token | key | value | limit | rate | internal | active | pending ) s? $"
    );
    common.is_match(value) || is_sentence(value) && !value.contains(['.', '/', '@'])
}
