use super::*;
use crate::formats::MemorySource;

/// The header, then each row with its last cell as a number.
fn shown(content: impl AsRef<[u8]>) -> Result<String> {
    let source = MemorySource::new("t", content);
    let rows = Rows::new(Lines::open(&source)?)?;
    let (mut table, mut record) = (Table::new(&source.name, rows, &Hints::default())?, Record::default());
    let (mut lines, last) = (vec![table.header.join("|")], table.header.len() - 1);
    while table.read(&mut record)? {
        lines.push(format!("{}|{}", record.cells().take(last).join("|"), table.number(&record, last)?));
    }
    Ok(lines.join("/"))
}

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let clean = "gene\tnote\tS1\nA\tx\t1.5\nB\ty\tNA\nC\tz\t-2\n";
    let utf16: Vec<u8> = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let expected = "gene|note|S1/A|x|1.5/B|y|NaN/C|z|-2";
    assert_eq!(shown(utf16).unwrap(), expected);
    for saved in [
        clean,
        "\u{feff}gene,note,S1\r\nA,x,1.5\r\nB,y,\r\nC,z,-2",
        "gene;note;S1\rA;x;1,5\rB;y;#N/A\rC;z;−2\r",
        "My study, 2024\n\n,gene,note,S1,,\n,A,x,\"1,5\",,\n,,,,,\n,B,y,-,,\n,C,z,-2,,\nMade by the lab\n",
        "Title;;\nExported:;today;\ngene;note;S1\n A ; x ; 1.5 \nB;y;n/a\ngene;note;S1\nC;z;-2\n",
        "\"gene\";\"note\";\"S1\"\n\"A\";x;1,5\n\"B\";y;NA\n\"C\";\"z\";-2\n",
        "# a comment\n#gene\tnote\tS1\nA\tx\t1.5\nB\ty\tNA\nC\tz\t-2\n",
        "\"gene\" \"note\" \"S1\"\n\"A\"  \"x\" 1.5\n\"B\" \"y\" NA\n\"C\" \"z\" -2\n",
    ] {
        assert_eq!(shown(saved).unwrap(), expected, "{saved:?}");
    }
}

#[test]
fn headers_that_are_short_absent_or_numbers() {
    assert_eq!(shown("S1\tS2\nA\t1\t2\nB\t3\t4\n").unwrap(), "|S1|S2/A|1|2/B|3|4");
    assert_eq!(shown("S1\nA\t1\nB\t3\n").unwrap(), "|S1/A|1/B|3");
    assert_eq!(shown("A\t1\nB\t3\n").unwrap(), "|/A|1/B|3");
    assert_eq!(shown("id\tn\nA\t1\n#DIV/0!\t3\n").unwrap(), "id|n/A|1/#DIV/0!|3");
    assert_eq!(shown("gene\t101\t102\nA\t1\t2\nB\t3\t4\n").unwrap(), "gene|101|102/A|1|2/B|3|4");
    assert_eq!(shown("id,note,n\nA,\"two\nlines\",1\nB,5\" disc,2\n").unwrap(), "id|note|n/A|two lines|1/B|5\" disc|2");
}

#[test]
fn faults_are_named_with_their_line() {
    for (content, expected) in [
        ("gene\tS1\tS2\r\n\r\nA\t1\t2\r\nB\t3\tfour\r\nC\t5\t6\r\n", "Line 4 has \"four\" in column \"S2\""),
        ("gene\tS1\tS2\nA\t1\t2\nB\t3\t4\nC\t5", "Line 4 has 2 cells of 3. The file stops"),
        ("gene,S1,S2\nA,1,2\nB,3,4,5\nC,5,6\n", "Line 3 has 4 cells"),
        ("gene\tS1\nA\t1\n\"B\t3\nC\t5\n", "Line 3 opens a quotation mark"),
        ("gene\tS1\nA\t547\nB\t1,234\n", "Line 3 has \"1,234\" in column \"S1\". Which"),
    ] {
        let message = shown(content).unwrap_err().message;
        assert!(message.starts_with(expected), "{message}");
    }
}
