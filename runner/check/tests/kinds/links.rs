//! References that nothing defines, empty addresses, folders and slugs.

use serde_json::json;

use super::check;

#[test]
fn an_undefined_reference_is_a_finding() {
    check(
        json!({ "kind": "links", "ignore": ["^made-later$"] }),
        &[
            ("See [the *guide*][guide].", &["1:5 the link label `[guide]` is not defined"]),
            ("> a\n> [`Vec`][] ![][logo]", &["2:3 the link label `[Vec]`", "`[logo]`"]),
            ("[![badge][image]][page]", &["1:1 the link label `[page]`", "1:3"]),
            ("a | b\n-|-\n[x][y] | ([x\\|z][w])", &["3:1", "3:11"]),
            ("请看[指南][guide]", &["1:3"]),
            ("\\\\[a][b]", &["1:3"]),
            ("Said[^1][^two].\n\n[^1]: x", &["1:9 the footnote `[^two]` is not defined"]),
            ("[a][B] [b][] [c][made-later]\n\n[b]: https://a.example", &[]),
            ("a[i][j][k] f(x)[0][1] [this] [a] [b] [][]byte [^/]+ [^a-z]*", &[]),
            ("\\[a][b] [a\\][b] [a]\\[b] &#91;a][b] \\[^1]", &[]),
            ("`[a][b]` <code>[a][b]</code> <!-- [a][b] -->\n\n    [a][b]\n\n<p>[a][b]</p>", &[]),
        ],
    );
}

#[test]
fn an_empty_address_is_a_finding() {
    check(
        json!({ "kind": "links" }),
        &[
            (
                "[a]() ![b](<>) [c][d]\n\n[d]: <>",
                &["1:1 the link has an empty address", "1:7", "1:16"],
            ),
            ("> <p>\r\n>   <a href=\"\">a</a>", &["2:14 the link has an empty address"]),
            ("[a](#) <a name=b></a>", &[]),
        ],
    );
}

#[test]
fn slugs_keep_what_github_keeps() {
    let cases = [
        ("# 5 m² or ½", "5-m-or-", "5-m²-or-½"),
        ("# a‿b", "a‿b", "ab"),
        ("# Ⅻ ⓐ ①", "ⅻ-ⓐ-", "ⅻ-ⓐ-①"),
        ("# a\u{a0}b\u{ad}c", "abc", "a-bc"),
        ("# a\u{1e4d0}", "a", "a\u{1e4d0}"),
        ("# a=\u{338}", "a\u{338}", "a"),
        ("# é\n# e\u{301}", "é", "é-1"),
        ("<h2>Q &amp; A</h2>", "q--a", "q-amp-a"),
        ("<H2\nclass='a>b'>Caf&eacute;<!-- x --> <i>2</i></H2>", "café-2", "cafeacute-2"),
        ("<h1>\n  Title\n</h1>", "--title", "title"),
        ("a <h3>In *line*</h3>", "in-line", "a"),
        ("<p id='a&amp;b'></p><script>'<a id=c>'</script>", "a&b", "c"),
    ];
    for (heading, right, wrong) in cases {
        let document = format!("[a](#{right})\n[b](#{wrong})\n\n{heading}");
        check(json!({ "kind": "links" }), &[(&document, &["2:1"])]);
    }
}
