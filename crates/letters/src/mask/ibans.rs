//! IBANs: a country, the length that this country uses, and two check digits.

/// Each country and its length.
const COUNTRIES: &str = "\
    AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18 DO28 EE20 EG29 \
    ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 \
    LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 \
    QA29 RO24 RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30";

/// The length of the IBAN that `text` starts with, which can be printed in groups of four.
pub fn length(text: &[u8]) -> Option<usize> {
    let mut countries = COUNTRIES.as_bytes().chunks(5);
    let country = countries.find(|country| text.starts_with(&country[..2]))?;
    let length = usize::from(country[2] - b'0') * 10 + usize::from(country[3] - b'0');
    let (mut values, mut rest) = (Vec::with_capacity(length), text);
    while values.len() < length {
        if values.len().is_multiple_of(4) && matches!(rest, [b' ' | b'-' | b'+', ..]) {
            rest = &rest[1..];
        }
        let byte = *rest.split_off_first()?;
        values.push(char::from(byte).to_digit(36)?);
    }
    // The country and the check digits count last, and a letter counts as two digits.
    values.rotate_left(4);
    let remainder = values.iter().fold(0_u32, |remainder, &value| {
        (remainder * if value < 10 { 10 } else { 100 } + value) % 97
    });
    let goes_on = rest.first().is_some_and(u8::is_ascii_alphanumeric);
    (remainder == 1 && !goes_on).then_some(text.len() - rest.len())
}
