package evidence

// A role is what a spelling means. A spelling is a piece of syntax, such as "func Test" or
// "@Disabled".
type role uint16

const (
	// test starts a test case, and group a class or block of them.
	test role = 1 << iota
	group
	// marked makes the next function a test, as @Test does. fixture keeps it from being one.
	marked
	fixture
	// skipped and focused apply to the test or group that starts here, or else to the next
	// one.
	skipped
	focused
	// skips is a statement that skips the test, group or file that it stands in.
	skips

	// The next three limit where a spelling counts, because ordinary code uses the same words.
	// statement: only at the start of a line.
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

// A sharedFile has the test runner's settings among others, such as dependencies.
type sharedFile struct {
	names string
	// starts matches the first line of each of the runner's parts: a [section], or a
	// line with those that are indented below it.
	starts string
}

// A language says which files hold its tests and their settings, and how tests are spelled.
type language struct {
	extensions string
	// names match the name of a test file without its extension, and folders any
	// folder above it. Both are in lower case.
	names, folders string
	// inline matches the statements that are tests in a file of other code.
	inline string
	// meddles matches code by which one test file can change the results of others. If
	// meddlesInFolder is set, it affects only those in the same folder.
	meddles         string
	meddlesInFolder bool

	// manifests are the files that mark the top of a project. settings are the test runners'
	// own configuration files, and shared are files that hold such configuration among other
	// things.
	manifests, settings string
	shared              []sharedFile

	lineComment  string
	blockComment [2]string
	// quotes start strings that end with their line at the latest, so that an unmatched quote
	// hides little code.
	quotes     string
	longQuotes []string
	// wrappingQuote is one of quotes whose strings may well go on for lines.
	wrappingQuote byte
	// docMark, in a block comment, makes the next function a test.
	docMark string
	// argumentDepth is the number of brackets that are open around an option such as "skip:
	// true" in a test's call. If it is 0, options must be on the first line of the test or
	// group.
	argumentDepth int
	// In a file that contains one of marksOnly, only an annotation makes a function a test,
	// and its name does not.
	marksOnly []string

	rows []row
}

var languages = [...]language{
	{
		extensions: ".go", names: "*_test",
		meddles: `^func (TestMain|init)\(|^var _ = [\w.]*(func)?\(\)|\b(os|syscall)\.Exit\(0\)`, meddlesInFolder: true,
		manifests:   "go.mod",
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
		inline:    `(?s)^(def _?(run_)?self_?tests?\(|class \w+\([\w.]*TestCase\):.*def test)`,
		meddles:   `os\._exit\(|pytest\.exit\(|atexit|^(def (pytest_|load_tests)|collect_ignore|pytest_plugins|sys\.(exit|modules)|setattr\(|[\w.]*patch.*\.start\(|\w+(\.\w+)+ *=[^=])`,
		manifests: pythonManifests,
		settings:  "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml .coveragerc sitecustomize.py pytest.py unittest.py",
		shared: []sharedFile{
			{"pyproject.toml", `^(\[tool\.(pytest|coverage|tox)\b|(tool\.)?pytest\.ini_options)`},
			{"setup.cfg tox.ini", `^\[(tool:pytest|pytest|coverage:)`},
		},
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
		inline: `^if \(import\.meta\.vitest\)`, meddles: `process\.(exit\(|exitCode|on\(.exit)`, wrappingQuote: '`',
		manifests: "package.json deno.json",
		settings: "jest.config.* jest.setup.* jest-*.json vitest.config.* vitest.workspace.* vitest.setup.* setupTests.* .mocharc* ava.config.* karma.conf.* " +
			"playwright.config.* cypress.config.* jasmine.json .nycrc* .c8rc* .taprc __mocks__/*",
		shared: []sharedFile{
			{"vite.config.*", `^\s*test\s*:`},
			{".npmrc", `^\s*(script-shell|node-options)\b`},
			{"bunfig.toml", `^\[test\b`},
		},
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
		inline: `^(?:#\[.*\s*)*?(#\[(cfg\((all\()?test\b|([\w:]+::)?(rs)?test(_case)?\b)|(pub\S* )?mod tests?\b)`, meddles: `process::exit\(0`, wrappingQuote: '"',
		manifests: "Cargo.toml", settings: ".config/nextest.toml",
		shared: []sharedFile{
			{"Cargo.toml", `^(\[\[test\]\]|\s*(test|doctest|autotests|default-members)\s*=\s*(false|\[))`},
			{".cargo/config.toml .cargo/config", `^\s*runner\s*=`},
		},
		lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"`,
		rows: []row{
			{marked, `#[test]|#[tokio::test|#[async_std::test|#[actix_web::test|#[actix_rt::test|#[sqlx::test|#[rstest|#[test_case|#[test_log::test|#[wasm_bindgen_test`},
			{group, `mod`},
			{skipped, `#[ignore|, ignore)]|#[cfg(any())]|#[cfg(false)]`},
		},
	},
	{
		extensions: ".java .kt", names: "*test *tests *testcase *it *spec test*", folders: "*test tests",
		meddles: `System\.exit\(0`, manifests: "pom.xml build.gradle build.gradle.kts", settings: "junit-platform.properties testng.xml .mvn/maven.config",
		shared: []sharedFile{
			{"pom.xml", `^\s*<(skipTests|skip|maven\.test\.[\w.]+|testFailureIgnore|excludes|excludedGroups)>`},
			{"build.gradle build.gradle.kts", `^\s*(test\b\s*[{.]|tasks\.(test\b|named\W+[tT]est\b|withType\W+Test\b))`},
		},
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
		meddles: `Environment\.Exit\(0|\[SetUpFixture|\[ModuleInitializer`, manifests: "*.sln", settings: "*.runsettings xunit.runner.json",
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
		meddles: `RSpec\.configure|at_exit|^exit`, manifests: "Gemfile", settings: ".rspec spec_helper.rb rails_helper.rb .simplecov",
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
		meddles: `^(exit|die)\b`, manifests: "composer.json", settings: "phpunit.xml phpunit.xml.dist phpunit.dist.xml",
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
		manifests: "Package.swift", settings: "*.xctestplan",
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
		manifests: "pubspec.yaml", settings: "dart_test.yaml flutter_test_config.dart",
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

// These hold in any language, and are in lower case.
const (
	// otherPeoplesFolders hold others' code, or copies.
	otherPeoplesFolders = "node_modules vendor third_party site-packages .venv venv dist worktrees .worktrees"
	// foreignFolders have no tests that the project runs.
	foreignFolders = otherPeoplesFolders + " testdata fixtures __fixtures__"

	// All that is in testFolders, or has one of testNames, is a test or is there for one.
	testFolders = "test tests __tests__ *.tests testdata test_data test-data __fixtures__ __snapshots__ __mocks__"
	testNames   = "test.* tests.* test_*.* test-*.sh *_test.* *_tests.* *.test.* *.spec.* *_spec.rb *_spec.lua *.bats *.t *.feature " +
		"*.snap *.ambr *.golden *.golden.* *.approved.* *.verified.* *.expected *.expected.*"
	// Files in dataFolders, or with one of dataNames, belong to tests only if they are not
	// code.
	dataFolders = "fixture fixtures snapshots golden goldens expected cassettes spec e2e"
	dataNames   = "expected expected[._-]* golden[._-]*"
)

// packageSettings are the keys of a package.json that belong to a test runner.
const packageSettings = "jest mocha ava tap c8 nyc"
