use proptest::prelude::*;

use super::*;

/// Each row of `csv` as `file=n`, or as its error.
fn read(csv: impl Into<Vec<u8>>) -> Vec<String> {
    let rows = || -> Result<Vec<String>> {
        let mut table = CsvReader::new("t.csv", Cursor::new(csv.into()))?;
        let (file, n) = (table.column("file")?, table.column("n")?);
        let show = |row: Row| Ok(format!("{}={}", row.text(file), row.required_number(n)?));
        let mut rows = Vec::new();
        while let Some(row) = table.next_row() {
            rows.push(row.and_then(show).unwrap_or_else(|error| format!("{error:#}")));
        }
        Ok(rows)
    };
    rows().unwrap_or_else(|error| vec![format!("{error:#}")])
}

#[test]
fn reads_what_spreadsheets_save() {
    for csv in [
        "file,n\n\"-é,1\",12\n",
        "\u{FEFF}file;n\r\n'-é,1;12\r\n;\r\n",
        "sep=;\r\nfile;n\r\n-é,1;12,0",
        "\n N \tnote\tFile\r12.0\t\t-é,1\t\r",
        "file,n\nfile,n\n\"-é,1\",\"12\"",
    ] {
        assert_eq!(read(csv), ["-é,1=12"], "{csv:?}");
    }
    let utf16 = "\u{FEFF}file\tn\r\né\t12\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(read(utf16.collect::<Vec<_>>()), ["é=12"]);
    assert_eq!(read(b"file,n\n'=\xE9,1"), ["=\\xE9=1"]);
}

#[test]
fn names_the_line_of_a_fault_and_goes_on() {
    assert_eq!(
        read("file,n\r\n\r\n\"a\r\nb\",1.000\r\nc\r\nd,\r\ne,1,2\r\nf,5\r\n\"g,6\r\nh,7"),
        [
            "t.csv:3: column `n`: `1.000` is not a whole number in plain digits",
            "t.csv:5: 1 cell, but the header has 2",
            "t.csv:6: column `n`: an empty cell is not a number",
            "t.csv:7: 3 cells, but the header has 2",
            "f=5",
            "t.csv:9: a quote opens and never closes",
        ]
    );
}

#[test]
fn refuses_other_files_with_the_cause() {
    for (csv, cause) in [
        (&b" \n"[..], "is empty"),
        (b"PK\x03\x04", "workbook"),
        (b"\x1F\x8B\x08", "gzip data is cut or corrupt"),
        (b"f\0i\0", "UTF-16"),
        (b"file\n", "no column `n`"),
        (b"file,n,N\n", "two columns `n`"),
    ] {
        assert!(read(csv)[0].contains(cause), "{cause}");
    }
}

#[test]
fn gives_up_on_an_endless_row() {
    let mut table = CsvReader::new("t.csv", b"n\n\"".chain(io::repeat(b'x'))).unwrap();
    let error = table.next_row().unwrap().err().unwrap();
    assert!(format!("{error:#}").starts_with("t.csv:2: the row does not end"));
    assert!(table.next_row().is_none());
}

proptest! {
    #[test]
    fn yields_at_most_a_row_per_line(body in "[a1,;\"'\r\n]{0,40}") {
        let lines = body.split(['\r', '\n']).count();
        let rows = read(format!("file,n\n{body}"));
        prop_assert!(rows.len() <= lines);
    }
}
