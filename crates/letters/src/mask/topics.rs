//! What the names around a value speak of: a job's class, an event's type, a link's path.

use super::{
    shapes::{is_hex, is_token},
    words::{chunks, hyphenated, is_among, parts},
};
use crate::{
    json::{Json, string_content},
    text::key_end,
};

const MAX_LABEL_BYTES: usize = 128;
/// Their values are names even with spaces in them.
const TITLES: [&str; 4] = ["subject", "title", "template", "detail-type"];

#[derive(Clone, Copy, Default)]
pub struct Topic {
    /// Getting into an account.
    pub sign_in: bool,
    /// A step that an account's owner takes by a secret, but which an order or a file has too.
    pub confirmation: bool,
    /// Such a step, so plainly named that it must have a secret.
    pub sends_secret: bool,
    pub goods: bool,
    /// Sending or checking a code.
    pub code: bool,
    /// A sort of code that anyone may know, such as an error's or a country's.
    pub public_code: bool,
}

impl Topic {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        // An id can spell `2fa` or `otp` by chance.
        let is_id = |chunk: &str| chunk.len() > 3 && is_hex(chunk) || is_token(chunk);
        let names = names.into_iter().flat_map(chunks);
        let words = hyphenated(names.filter(|chunk| !is_id(chunk)));
        let sign_in = verbose!(
            r"passw | \b ( pwd | forgot | (sign|log)-?(in|on) | magic(-?link)? | [th]?otp | mfa | 2-fa | two-?factor | sso
            | one-?time-?(code|pin|link) | token | secret | credentials? | auth(enticate|entication)? | devise
            | security-question | invit(e|ation)s? | unsubscribe | opt-?out | verification-code
            | (email|phone|account)-?(verification|activation) | (verify|confirm|activate|unlock)-?(your-)?(email|phone|account)
            | contrasena | senha | mot-de-passe | wachtwoord | losenord | invita(cion|cao) | invito | convite | einladung
            ) \b"
        );
        let confirmation = verbose!(
            r"\b ( resets? | confirm(ations?)? | verif(y|ications?) | activat(e|ions?) | unlocks? | recover(y)?
            | sign-?up | authori[sz]ation | (confirm|verific|ac?tiv)(ar|er|acion|acao) | restablecer | redefinir
            | recuperar | reinitialis(er|ation) | zurue?cksetzen | bestae?tigen | aktivieren ) \b"
        );
        let sends_secret = verbose!(
            r"\b ( (password|pwd|account|pin)s?-?(resets?|recovery) | (reset|forgot|recover)-?(your-)?password
            | magic-?link | passwordless | sign-?in | log-?in-(link|e?mail|code|token) | send-(reset|otp)
            | (confirmation|unlock|reset|invitation|activation)-(instructions|link|token)
            | (reset|verification|activation)-(e?mail|mailer) | (email|phone|account)-?(verification|activation|confirmation)
            | (verify|confirm|activate|unlock)-?(your-)?(email|phone|account) ) \b"
        );
        let goods = verbose!(
            r"\b ( order | booking | reservation | purchase | checkout | cart | payment | transaction | amount | invoice
            | receipt | refund | shipment | shipping | tracking | parcel | flight | hotel | guest | passenger | trip | ticket
            | appointment | pnr | room | seat | product | item | sku | stock | inventory | coupon | promo(tion|tional)?
            | discount | voucher | referral | file | upload | backup | checksum | cache | build | commit ) s? \b"
        );
        let code =
            verbose!(r"\b ( code | pin | passcode | [th]?otp | mfa | 2-fa | two-?factor ) \b");
        let public_code = verbose!(
            r"\b ( err(or)? | fail(ed|ure)? | exception | fault | cause | reason | status | exit | result | country
            | currency | language | postal | post | zip | address | area | region | branch | store | plan | tax ) s? \b"
        );
        let (sign_in, confirmation) = (sign_in.is_match(&words), confirmation.is_match(&words));
        Self {
            sign_in,
            confirmation,
            sends_secret: (sign_in || confirmation) && sends_secret.is_match(&words),
            goods: goods.is_match(&words),
            code: code.is_match(&words),
            public_code: public_code.is_match(&words),
        }
    }

    /// By the values that are names. An error, a state or an address says nothing of what was being done.
    pub fn of_json(json: Json) -> Self {
        let (mut tokens, mut key, mut labels) = (json.tokens(), "", Vec::new());
        while let Some(token) = tokens.next() {
            match string_content(token) {
                Some(text) if tokens.is_after_key() => key = key_end(text),
                Some(text) if is_label(key, text) => labels.push(text),
                _ => {}
            }
        }
        Self::of(labels)
    }

    /// Likewise, by the names and values of attributes.
    pub fn of_attributes<'a>(attributes: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let labels = attributes.filter(|&(name, text)| is_label(name, text));
        Self::of(labels.map(|(_, text)| text))
    }

    /// Whether a random value here is likely to open an account.
    pub fn is_private(self) -> bool {
        self.sign_in || self.confirmation && !self.goods
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            sign_in: self.sign_in || other.sign_in,
            confirmation: self.confirmation || other.confirmation,
            sends_secret: self.sends_secret || other.sends_secret,
            goods: self.goods || other.goods,
            code: self.code || other.code,
            public_code: self.public_code || other.public_code,
        }
    }
}

fn is_label(key: &str, text: &str) -> bool {
    (3..=MAX_LABEL_BYTES).contains(&text.len())
        && (!text.contains([' ', '@']) || is_among(key, &TITLES))
        && !(text.starts_with("http") || text.ends_with("Error") || text.ends_with("Exception"))
        && !is_among(key, &["status", "state"])
        && !parts(key).any(|part| is_among(part, &["error", "exception", "reason"]))
}
