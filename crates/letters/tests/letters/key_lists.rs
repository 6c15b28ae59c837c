use std::io::{self, Read};

use csv::{QuoteStyle, Terminator};
use nixie_letters::{Columns, read_keys};
use proptest::{collection::vec, prelude::*, sample::select};

use crate::seeded;

fn keys(input: impl Read, column: Option<&str>) -> Result<(Option<String>, Vec<String>), String> {
    let mut keys = Vec::new();
    let columns = read_keys(input, column, &["orderId".into()], |key| {
        keys.push(key);
        true
    })?;
    Ok((columns.chosen, keys))
}

#[test]
fn every_usual_form_gives_the_same_keys() {
    #[rustfmt::skip]
    let cases = [
        ("00123\nAb-7", None, None),
        ("\u{feff} 00123\u{a0}\r\r'Ab-7\r", None, None),
        ("'00123',\n'Ab-7'\n", None, None),
        ("```csv\n00123\nAb-7\n```", None, None),
        ("00123, Ab-7,", None, None),
        ("00123 Ab-7\n", None, None),
        ("Order ID\r\n=\"00123\"\r\nNULL\r\nOrder ID\r\n\"=\"\"Ab-7\"\"\"", None, Some("Order ID")),
        ("sep=;\nPaid, by order;\n;\nnote;ORDER_ID\n\"a;\n\"\"b\";00123\n1,5; \"Ab-7\"", None, Some("ORDER_ID")),
        ("a\torderId\n5\" nail\t00123\n\tAb-7\n", None, Some("orderId")),
        (" order_id | n\n----------+---\n 00123    | 1\n Ab-7     |\n(2 rows)\n", None, Some("order_id")),
        ("+--+--+\n| n | ref |\n+--+--+\n| 1 | 00123 |\n| 2 | Ab-7 |\n+--+--+\n2 rows in set (0.00 sec)", Some("2"), Some("ref")),
        ("orderId,Old Ref\n1,00123\n2,Ab-7", Some("old_ref"), Some("Old Ref")),
        ("1,00123\n2,Ab-7", Some("2"), None),
        ("Paid orders\n\nORDER ID\n00123;\nAb-7;", None, Some("ORDER ID")),
        ("\"sep=|\"\rn|orderId\r1,5|00123\r\r|\r2|Ab-7\r\u{1a}", None, Some("orderId")),
        ("n,orderId\n\"a,\",00123,\n\"Big\" nail,Ab-7,", None, Some("orderId")),
        ("00123\tAb-7", None, None),
        ("1,\n2,00123\n3,Ab-7", Some("2"), None),
    ];
    for (text, column, name) in cases {
        let expected = Ok((name.map(String::from), vec!["00123".into(), "Ab-7".into()]));
        assert_eq!(keys(text.as_bytes(), column), expected, "{text}");
        let utf16 = format!("\u{feff}{text}");
        let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(keys(&utf16[..], column), expected, "{text}");
    }
}

#[test]
fn what_is_ambiguous_or_damaged_is_refused() {
    #[rustfmt::skip]
    let cases = [
        ("a,b\n1,2", "Line 1 has “a, b”, which is several columns"),
        ("customer_id\n1\n2", "a header other than orderId"),
        ("status\npaid", "a header other than orderId"),
        ("orderId,order_id\n1,2", "more than one column"),
        ("1\r\n\r\n1.23457E+17", "Line 3 has “1.23457E+17”"),
        ("orderId\n48113.0", "reformatted"),
        ("orderId\n\"48,113\"", "reformatted"),
        ("orderId\n123456789012345000", "reformatted"),
        ("orderId\n48,113", "one key was expected"),
        ("48,113", "one value or several"),
        ("48113,2024-01-05", "several columns"),
        ("orderId,n\n48,113,1", "2 columns were expected"),
        ("orderId,n\n1,2\n48", "2 columns were expected"),
        ("orderId,n\n1,\"a\n2,b\n3,\"c\"", "Line 2 has “\"a”, where a quote is not closed"),
        ("orderId,n\n1,2\nn,orderId\n3,4", "another table's header"),
        ("1\norderId\n2", "above the header"),
        ("Paid in 2024\n1\n2", "could be a note"),
        ("orderId\n#N/A", "spreadsheet's error"),
        ("PK\u{3}\u{4}", ".xlsx"),
        ("orderId\n", "no keys"),
        ("1\r2\r\r#REF!", "Line 4 has"),
        ("n,orderId\r\n\"a\r\nb\",1\r\nc,#REF!", "Line 4 has"),
        ("orderId,n\n1,\"a\n2,b\n", "a quote is not closed"),
        ("orderId\n\"12\"3", "stray quote"),
        ("orderId\n1,\n2,\n3;4", "one key was expected"),
        ("1,2;3", "several columns"),
        ("alder, birch", "several columns"),
        ("", "no keys"),
    ];
    for (text, reason) in cases {
        let error = keys(text.as_bytes(), None).expect_err(text);
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn an_endless_row_is_refused_and_the_caller_can_stop() {
    assert!(keys(io::repeat(b'7'), None).unwrap_err().contains("1 MiB"));
    let endless = "1\n".repeat(200);
    let endless = endless.as_bytes().chain(io::repeat(b'\n'));
    assert_eq!(
        read_keys(endless, None, &[], |_| false),
        Ok(Columns::default())
    );
}

#[test]
fn a_million_empty_lines_are_no_long_row() {
    let file = format!("1{}2", "\r\n".repeat(1 << 20));
    assert_eq!(keys(file.as_bytes(), None).unwrap().1, ["1", "2"]);
}

#[test]
fn every_column_that_is_offered_can_be_chosen() {
    let long = "note ".repeat(40);
    let file = format!("Paid\n\norderId;;id;id;ID;2024;token=hunter2;{long}\n0;;1;2;3;4;5;6");
    let read = |column| read_keys(file.as_bytes(), column, &["orderId".into()], |_| true).unwrap();
    let Columns { chosen, all } = read(None);
    assert_eq!(chosen.as_deref(), Some("orderId"));
    #[rustfmt::skip]
    assert_eq!(all[..6], ["orderId", "id (column 3)", "id (column 4)", "ID", "2024 (column 6)", "token=[masked]"]);
    assert_eq!(all[6].chars().count(), 80);
    for (key, name) in all.iter().enumerate() {
        let expected = (Some(name.clone()), vec![key.to_string()]);
        assert_eq!(keys(file.as_bytes(), Some(name)), Ok(expected));
        assert_eq!(read(Some(name)).all, all);
    }
}

#[test]
fn a_refusal_for_an_unclear_column_names_the_columns() {
    let names = Vec::from_iter(('a'..='z').map(|letter| format!("field {letter}")));
    let file = format!("{}\n{}", names.join(";"), ["x"; 26].join(";"));
    for column in [None, Some("other"), Some("27"), Some("1")] {
        let error = keys(file.as_bytes(), column).unwrap_err();
        assert!(error.contains(&names.join(", ")), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn written_keys_are_read_back(
        rows in vec(("[0-9]{1,15}|0[0-9]{20}|[A-Zé]{2}[,;|\" -][0-9]{1,9}", "[a1,;|\t\"\n ]{0,6}"), 1..8),
        delimiter in select(&b",;|\t"[..]),
        terminator in select(&[Terminator::CRLF, Terminator::Any(b'\n')][..]),
        quotes in select(&[QuoteStyle::Necessary, QuoteStyle::Always][..]),
        above in select(&["", "\u{feff}", "Paid orders\n\n", "\r\r"][..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).terminator(terminator).quote_style(quotes).from_writer(Vec::from(above));
        writer.write_record(["note", "order_id"]).unwrap();
        for (key, note) in &rows {
            writer.write_record([note, key]).unwrap();
        }
        let expected = rows.into_iter().map(|(key, _)| key).collect();
        prop_assert_eq!(keys(&writer.into_inner().unwrap()[..], None), Ok((Some("order_id".into()), expected)));
    }
}
