use token_keys::x509::{AlternativeName, Name, Time};

use crate::assert_refused;

#[test]
fn both_spellings_of_a_name_agree() {
    let name: Name = r"cn = Zoë + Ada, O=Example\, Inc., C=DE".parse().unwrap();
    assert_eq!(
        "/C=DE/O=Example, Inc./CN=Zoë + Ada".parse(),
        Ok(name.clone())
    );
    assert_eq!(name.to_string(), r"CN=Zoë \+ Ada,O=Example\, Inc.,C=DE");
    assert_eq!(name.to_string().parse(), Ok(name));
}

#[test]
fn a_value_stays_text() {
    let name = Name::from_attributes(&[("CN", "#a,O=Bank")]).unwrap();
    assert_eq!(name.to_string(), r"CN=\#a\,O=Bank");
}

#[test]
fn each_mistake_in_a_field_is_named() {
    for (text, words) in [
        ("Ada", "write a name like"),
        ("O=Example, Inc.", "write a name like"),
        ("name=Ada", "choose from CN"),
        ("CN=", "is empty"),
        ("C=Germany", "two capital letters"),
        ("CN=a\nb", "control character"),
        (r"CN=Zo\C3\AB", "backslash"),
    ] {
        assert_refused(text.parse::<Name>(), words);
    }
    assert_refused(AlternativeName::email("ada"), "not an e-mail address");
    assert_refused(
        AlternativeName::host("https://example.com"),
        "not a host name",
    );
    assert_refused("01/02/2030".parse::<Time>(), "like 2030-01-31");
    assert_refused(Time::now().plus_days(u32::MAX), "9999");
}
