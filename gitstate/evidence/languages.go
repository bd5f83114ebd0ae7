package evidence

// A role is what a spelling says of the code at that place.
type role uint16

const (
	// test starts a test case, and group a class or block of them.
	test role = 1 << iota
	group
	// marked makes a test of the next function, and fixture keeps it from being one.
	marked
	fixture
	// skipped and focused are said of the test or group that starts here, or next.
	skipped
	focused
	// skips is a statement that skips the test, group or file that it stands in.
	skips

	// These say where a spelling counts, since elsewhere its words are any code's.
	// statement: first on its line.
	statement
	// argument: among the arguments of the call that starts a test or a group.
	argument
	// attribute: within the brackets of an annotation that marks a test.
	attribute

	// nothing overrides a shorter spelling.
	nothing role = 0
)

// A row lists, between bars, the spellings that have one role. Blanks around
// punctuation do not matter, " stands for any quote, and * for the rest of a
// name, at the end or before a final parenthesis. The longest spelling that
// matches decides.
type row struct {
	role      role
	spellings string
}

// A language says which files hold its tests, and how they are spelled.
type language struct {
	extensions string
	// names match the name of a test file without its extension, and folders any
	// folder above it. Both are in lower case.
	names, folders string

	lineComment  string
	blockComment [2]string
	// quotes end with their line at the latest, so that a stray one hides little.
	quotes     string
	longQuotes []string
	// docMark in a block comment is marked.
	docMark string
	// argumentDepth counts the brackets that are open around an argument. With 0,
	// arguments are what stands on the first line of a test or group.
	argumentDepth int
	// In a file that has one of marksOnly, a function's name does not make it a test.
	marksOnly []string

	rows []row
}

var languages = [...]language{
	{
		extensions: ".go", names: "*_test",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: []string{"`"},
		rows: []row{
			{test, `func Test*|func Fuzz*|func Example*|) Test*(|It("`},
			{nothing, `func TestMain(`},
			{test | skipped, `XIt("|PIt("`},
			{test | focused, `FIt("`},
			{group, `Describe("|Context("`},
			{group | skipped, `XDescribe("|PDescribe("|XContext("|PContext("`},
			{group | focused, `FDescribe("|FContext("`},
			{skips, `.Skip("|t.Skip(|tt.Skip(|tb.Skip(|f.Skip(|.T().Skip(|.Skipf(|.SkipNow(|Skip("|//go:build ignore`},
		},
	},
	{
		extensions: ".py", names: "test* *_test *_tests",
		lineComment: "#", quotes: `"'`, longQuotes: []string{`"""`, `'''`},
		rows: []row{
			{test, `def test*`},
			{group, `class`},
			{fixture, `@pytest.fixture|@pytest_asyncio.fixture|@fixture`},
			{skipped, `@pytest.mark.skip*|@pytest.mark.xfail|@mark.skip*|@mark.xfail|@unittest.skip*|@unittest.expectedFailure|@skip*|@expectedFailure`},
			{skips, `pytest.skip(|pytest.xfail(|pytest.importorskip(|self.skipTest(|raise unittest.SkipTest|raise SkipTest|__test__ = False|` +
				`pytestmark = pytest.mark.skip*|pytestmark = [pytest.mark.skip*|pytestmark = pytest.mark.xfail`},
		},
	},
	{
		extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts",
		names:      "*.test *.spec *.cy *.e2e *-spec *_spec *-test *_test test test-* test_* tests", folders: "__tests__ test tests spec e2e",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: "\"'`", argumentDepth: 2,
		rows: []row{
			{test | statement, `it(|test(`},
			{test, `it("|test("|specify("|Deno.test(|it.each|test.each|it.for|test.for|it.concurrent|test.concurrent|test.serial|it.sequential|test.sequential`},
			{test | skipped, `xit("|xtest("|xit.each|xtest.each|it.skip|test.skip("|test.skip.each|it.todo|test.todo|test.fixme("|it.skipIf|test.skipIf|it.runIf|test.runIf|` +
				`it.failing|test.failing|it.fails|test.fails|it.concurrent.skip|test.concurrent.skip|test.serial.skip|Deno.test.ignore(`},
			{test | focused, `fit("|it.only|test.only|it.concurrent.only|test.concurrent.only|test.serial.only|Deno.test.only(`},
			{group, `describe(|describe.each|describe.concurrent|describe.sequential|context("|suite("|test.describe`},
			{group | skipped, `xdescribe(|xcontext(|describe.skip|describe.skipIf|describe.runIf|describe.todo|context.skip("|suite.skip|test.describe.skip|test.describe.fixme`},
			{group | focused, `fdescribe(|describe.only|context.only|suite.only|test.describe.only`},
			{skips, `this.skip(|t.skip(|t.todo(|ctx.skip(|context.skip(|test.skip(|test.fixme(|test.fail()`},
			{skips | statement, `pending("|skip()`},
			{skips | argument, `skip:|todo:`},
			{skips | focused | argument, `only: true`},
			{nothing, `skip: false|todo: false`},
		},
	},
	{
		extensions: ".rs", names: "*",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"`,
		rows: []row{
			{marked, `#[test]|#[tokio::test|#[async_std::test|#[actix_web::test|#[actix_rt::test|#[sqlx::test|#[rstest|#[test_case|#[test_log::test|#[wasm_bindgen_test`},
			{group, `mod`},
			{skipped, `#[ignore|, ignore)]|#[cfg(any())]|#[cfg(false)]`},
		},
	},
	{
		extensions: ".java .kt", names: "*test *tests *testcase *it *spec test*", folders: "*test tests",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: "\"'`", longQuotes: []string{`"""`},
		marksOnly: []string{"org.junit.Test", "org.junit.*", "org.junit.jupiter"},
		rows: []row{
			{marked, `@Test|@ParameterizedTest|@RepeatedTest|@TestFactory|@org.junit.Test|@org.junit.jupiter.api.Test`},
			{skipped | attribute, `enabled = false`},
			{test, `void test*|test("|it("|should("`},
			{test | skipped, `xtest("|xit("|xshould("`},
			{group, `class|describe("|context("`},
			{nothing, `::class`},
			{group | skipped, `xdescribe("|xcontext("`},
			{skipped, `@Disabled*|@EnabledIf*|@EnabledOn*|@Ignore|@org.junit.Ignore|@org.junit.jupiter.api.Disabled`},
			{skips, `assumeTrue(false|.assumeTrue(false|assumeFalse(true|.assumeFalse(true|Assumptions.abort(|new SkipException(`},
		},
	},
	{
		extensions: ".cs", names: "*test* *spec *specs *facts *fixture", folders: "*test *tests *specs",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: []string{`"""`},
		rows: []row{
			{marked, `[Fact|[Theory|[SkippableFact|[Test|[TestCase|[TestCaseSource|[TestMethod|[DataTestMethod|[UnityTest|, Fact]|, Theory]|, TestMethod]`},
			{group, `class`},
			{skipped | attribute, `Skip =`},
			{skipped, `[Ignore|, Ignore("|, Ignore]|[Explicit|, Explicit]`},
			{skips, `Assert.Ignore(|Assert.Inconclusive(|Assert.Skip(|Skip.If(`},
		},
	},
	{
		extensions: ".rb", names: "*_spec *_test test_*",
		lineComment: "#", blockComment: [2]string{"=begin", "\n=end"}, quotes: `"'`,
		rows: []row{
			{test, `def test_*|it "|it("|it {|it do|test "|test("|specify "|specify {|scenario "|example "`},
			{test | skipped, `xit|xspecify|xscenario|xexample`},
			{test | focused, `fit "|fit("|fspecify|fscenario`},
			{group, `class|describe|RSpec.describe|context "|feature "`},
			{group | skipped, `xdescribe|RSpec.xdescribe|xcontext|xfeature`},
			{group | focused, `fdescribe|RSpec.fdescribe|fcontext|ffeature`},
			{skips, `{ skip }|skip "|skip("|, :skip do|, :pending do`},
			{skips | statement, "skip\n|pending\n|" + `skip #|pending #|skip if|skip unless|pending "|pending("`},
			{skips | argument, `skip: true|skip: "|pending: true|pending: "`},
			{skips | focused, `, :focus do|focus: true do`},
		},
	},
	{
		extensions: ".php", names: "*test", folders: "tests test",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, docMark: "@test",
		rows: []row{
			{test, `function test*|it("|test("`},
			{marked, `#[Test]`},
			{group, `class|describe("`},
			{nothing, `::class`},
			{skips, `markTestSkipped(|markTestIncomplete(|})->skip(|})->todo(`},
			{skips | focused, `})->only(`},
		},
	},
	{
		extensions: ".swift", names: "*test *tests *spec", folders: "*tests",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"`, longQuotes: []string{`"""`},
		rows: []row{
			{test, `func test*|it("`},
			{marked, `@Test`},
			{test | skipped, `xit("`},
			{test | focused, `fit("`},
			{group, `class|struct|describe("|context("`},
			{group | skipped, `xdescribe("|xcontext("`},
			{group | focused, `fdescribe("|fcontext("`},
			{skipped, `(.disabled(|, .disabled(`},
			{skips, `XCTSkip*|XCTExpectFailure|withKnownIssue`},
		},
	},
	{
		extensions: ".dart", names: "*_test",
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: []string{`"""`, `'''`}, argumentDepth: 1,
		rows: []row{
			{test, `test("|testWidgets("|blocTest`},
			{group, `group("`},
			{skips, `@Skip(|markTestSkipped(`},
			{skips | argument, `skip:`},
			{skips | focused | argument, `solo: true`},
			{nothing, `skip: false`},
		},
	},
}

// foreignFolders hold other people's tests, copies, or files that tests read.
const foreignFolders = "node_modules vendor third_party site-packages .venv venv dist testdata fixtures __fixtures__ worktrees .worktrees"
