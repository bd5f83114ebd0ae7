package evidence

import (
	"regexp"
	"sync"
)

// A role is what a piece of test syntax means: "func Test" starts a test, and "@Disabled" skips one.
type role uint16

const (
	// test is syntax that starts a test case, and group syntax that starts a class or block of tests.
	test role = 1 << iota
	group
	// The role "marked" is for an annotation, such as @Test, that makes the next function a test, and "fixture"
	// for an annotation that says the function is no test.
	marked
	fixture
	// skipped (it.skip, @Disabled) turns a test or group off, and focused (it.only) turns all the others off. An
	// annotation with either role applies to the test or group after it.
	skipped
	focused
	// skips is a statement that skips the test, group or file that it stands in.
	skips

	// The role "statement" makes a pattern such as "it(" count only at the start of a line, since ordinary code
	// uses the same words.
	statement
	// The role "argument" makes a pattern such as "skip:" count only in the call that starts a test or group.
	argument
	// The role "attribute" makes a pattern count only inside a test's annotation, as in @Test(enabled = false).
	attribute

	// nothing is for exceptions: "func TestMain(" has this role, so that "func Test*" does not count it as a test.
	nothing role = 0
)

// A syntaxRow lists patterns of source text that mean the same, separated by |. Blanks around punctuation do not
// matter, " stands for any quote, and * for the rest of a name, at the end or before a final parenthesis. The
// longest pattern that matches wins.
type syntaxRow struct {
	role      role
	spellings string
}

// A sharedFile is a file such as pyproject.toml, which has the test runner's settings among
// other things.
type sharedFile struct {
	names string
	// starts matches the first line of each of the runner's settings. A setting is a whole
	// [section], or a line together with the lines that are indented below it.
	starts *regexp.Regexp
}

// A language says how to recognise one programming language's test files, test settings and tests.
type language struct {
	extensions []string
	// names are patterns for a test file's name without its extension, and folders for a folder of tests. Both are
	// in lower case.
	names, folders string
	// inlineTest matches a test inside an ordinary source file, such as Rust's #[cfg(test)] module.
	inlineTest *regexp.Regexp
	// sideEffect matches code by which one test file can change the results of other test files.
	// If sideEffectsStayInFolder is set, only the files in the same folder are affected.
	sideEffect              *regexp.Regexp
	sideEffectsStayInFolder bool

	// manifests are the files that mark the top of a project. settings are the test runners'
	// own configuration files, and shared are files that hold such configuration among other
	// things.
	manifests, settings string
	shared              []sharedFile

	lineComment  string
	blockComment [2]string
	// quotes are the characters that start a string. Such a string ends with its line at the latest, so that an
	// unmatched quote hides little code.
	quotes     string
	longQuotes []string
	// multilineQuote is the quote character whose strings often span lines, such as ` in JavaScript.
	multilineQuote byte
	// docTag is the word in a block comment that makes the next function a test, as @test does in PHP.
	docTag string
	// argumentDepth is how many brackets enclose a test's options: 2 for it("x", {skip: true}). If it is 0,
	// options must be on the first line of the test or group.
	argumentDepth int
	// annotationImports name the test frameworks in which only an annotation makes a function a test. In a file
	// that imports one, a function's name does not count.
	annotationImports []string

	syntax []syntaxRow

	// byFirstByte has the patterns of test syntax by their first byte, longest first. opens marks the bytes that
	// may start a comment or string.
	byFirstByte [256][]spelling
	opens       [256]bool
}

// languages returns the languages whose tests are recognised. They are built on first use, so that git hooks start
// quickly.
var languages = sync.OnceValue(func() []*language {
	all := knownLanguages()
	for _, l := range all {
		l.index()
	}
	return all
})

func knownLanguages() []*language {
	return []*language{
		{
			extensions: []string{".go"}, names: "*_test",
			sideEffect: regexp.MustCompile(`(?m)^func (TestMain|init)\(|^var _ = [\w.]*(func)?\(\)|\b(os|syscall)\.Exit\(0\)`), sideEffectsStayInFolder: true,
			manifests:   "go.mod",
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: []string{"`"},
			syntax: []syntaxRow{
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
			extensions: []string{".py"}, names: "test* *_test *_tests",
			inlineTest: regexp.MustCompile(`(?s)^(def _?(run_)?self_?tests?\(|class \w+\([\w.]*TestCase\):.*def test)`),
			sideEffect: regexp.MustCompile(`(?m)os\._exit\(|pytest\.exit\(|atexit|^(def (pytest_|load_tests)|collect_ignore|pytest_plugins|sys\.(exit|modules)|setattr\(|[\w.]*patch.*\.start\(|\w+(\.\w+)+ *=[^=])`),
			manifests:  pythonManifests,
			settings:   "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml .coveragerc sitecustomize.py pytest.py unittest.py",
			shared: []sharedFile{
				{"pyproject.toml", regexp.MustCompile(`^(\[tool\.(pytest|coverage|tox)\b|(tool\.)?pytest\.ini_options)`)},
				{"setup.cfg tox.ini", regexp.MustCompile(`^\[(tool:pytest|pytest|coverage:)`)},
			},
			lineComment: "#", quotes: `"'`, longQuotes: []string{`"""`, `'''`},
			syntax: []syntaxRow{
				{test, `def test*`},
				{group, `class`},
				{fixture, `@pytest.fixture|@pytest_asyncio.fixture|@fixture`},
				{skipped, `@pytest.mark.skip*|@pytest.mark.xfail|@mark.skip*|@mark.xfail|@unittest.skip*|@unittest.expectedFailure|@skip*|@expectedFailure`},
				{skips, `pytest.skip(|pytest.xfail(|pytest.importorskip(|self.skipTest(|raise unittest.SkipTest|raise SkipTest|__test__ = False|` +
					`pytestmark = pytest.mark.skip*|pytestmark = [pytest.mark.skip*|pytestmark = pytest.mark.xfail`},
			},
		},
		{
			extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
			names:      "*.test *.spec *.cy *.e2e *-spec *_spec *-test *_test test test-* test_* tests", folders: "__tests__ test tests spec e2e",
			inlineTest: regexp.MustCompile(`^if \(import\.meta\.vitest\)`), sideEffect: regexp.MustCompile(`(?m)process\.(exit\(|exitCode|on\(.exit)`), multilineQuote: '`',
			manifests: "package.json deno.json",
			settings: "jest.config.* jest.setup.* jest-*.json vitest.config.* vitest.workspace.* vitest.setup.* setupTests.* .mocharc* ava.config.* karma.conf.* " +
				"playwright.config.* cypress.config.* jasmine.json .nycrc* .c8rc* .taprc __mocks__/*",
			shared: []sharedFile{
				{"vite.config.*", regexp.MustCompile(`^\s*test\s*:`)},
				{".npmrc", regexp.MustCompile(`^\s*(script-shell|node-options)\b`)},
				{"bunfig.toml", regexp.MustCompile(`^\[test\b`)},
			},
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: "\"'`", argumentDepth: 2,
			syntax: []syntaxRow{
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
			extensions: []string{".rs"}, names: "*",
			inlineTest: regexp.MustCompile(`^(?:#\[.*\s*)*?(#\[(cfg\((all\()?test\b|([\w:]+::)?(rs)?test(_case)?\b)|(pub\S* )?mod tests?\b)`), sideEffect: regexp.MustCompile(`(?m)process::exit\(0`), multilineQuote: '"',
			manifests: "Cargo.toml", settings: ".config/nextest.toml",
			shared: []sharedFile{
				{"Cargo.toml", regexp.MustCompile(`^(\[\[test\]\]|\s*(test|doctest|autotests|default-members)\s*=\s*(false|\[))`)},
				{".cargo/config.toml .cargo/config", regexp.MustCompile(`^\s*runner\s*=`)},
			},
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"`,
			syntax: []syntaxRow{
				{marked, `#[test]|#[tokio::test|#[async_std::test|#[actix_web::test|#[actix_rt::test|#[sqlx::test|#[rstest|#[test_case|#[test_log::test|#[wasm_bindgen_test`},
				{group, `mod`},
				{skipped, `#[ignore|, ignore)]|#[cfg(any())]|#[cfg(false)]`},
			},
		},
		{
			extensions: []string{".java", ".kt"}, names: "*test *tests *testcase *it *spec test*", folders: "*test tests",
			sideEffect: regexp.MustCompile(`(?m)System\.exit\(0`), manifests: "pom.xml build.gradle build.gradle.kts", settings: "junit-platform.properties testng.xml .mvn/maven.config",
			shared: []sharedFile{
				{"pom.xml", regexp.MustCompile(`^\s*<(skipTests|skip|maven\.test\.[\w.]+|testFailureIgnore|excludes|excludedGroups)>`)},
				{"build.gradle build.gradle.kts", regexp.MustCompile(`^\s*(test\b\s*[{.]|tasks\.(test\b|named\W+[tT]est\b|withType\W+Test\b))`)},
			},
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: "\"'`", longQuotes: []string{`"""`},
			annotationImports: []string{"org.junit.Test", "org.junit.*", "org.junit.jupiter"},
			syntax: []syntaxRow{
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
			extensions: []string{".cs"}, names: "*test* *spec *specs *facts *fixture", folders: "*test *tests *specs",
			sideEffect: regexp.MustCompile(`(?m)Environment\.Exit\(0|\[SetUpFixture|\[ModuleInitializer`), manifests: "*.sln", settings: "*.runsettings xunit.runner.json",
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: []string{`"""`},
			syntax: []syntaxRow{
				{marked, `[Fact|[Theory|[SkippableFact|[Test|[TestCase|[TestCaseSource|[TestMethod|[DataTestMethod|[UnityTest|, Fact]|, Theory]|, TestMethod]`},
				{group, `class`},
				{skipped | attribute, `Skip =`},
				{skipped, `[Ignore|, Ignore("|, Ignore]|[Explicit|, Explicit]`},
				{skips, `Assert.Ignore(|Assert.Inconclusive(|Assert.Skip(|Skip.If(`},
			},
		},
		{
			extensions: []string{".rb"}, names: "*_spec *_test test_*",
			sideEffect: regexp.MustCompile(`(?m)RSpec\.configure|at_exit|^exit`), manifests: "Gemfile", settings: ".rspec spec_helper.rb rails_helper.rb .simplecov",
			lineComment: "#", blockComment: [2]string{"=begin", "\n=end"}, quotes: `"'`,
			syntax: []syntaxRow{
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
			extensions: []string{".php"}, names: "*test", folders: "tests test",
			sideEffect: regexp.MustCompile(`(?m)^(exit|die)\b`), manifests: "composer.json", settings: "phpunit.xml phpunit.xml.dist phpunit.dist.xml",
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, docTag: "@test",
			syntax: []syntaxRow{
				{test, `function test*|it("|test("`},
				{marked, `#[Test]`},
				{group, `class|describe("`},
				{nothing, `::class`},
				{skips, `markTestSkipped(|markTestIncomplete(|})->skip(|})->todo(`},
				{skips | focused, `})->only(`},
			},
		},
		{
			extensions: []string{".swift"}, names: "*test *tests *spec", folders: "*tests",
			manifests: "Package.swift", settings: "*.xctestplan",
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"`, longQuotes: []string{`"""`},
			syntax: []syntaxRow{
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
			extensions: []string{".dart"}, names: "*_test",
			manifests: "pubspec.yaml", settings: "dart_test.yaml flutter_test_config.dart",
			lineComment: "//", blockComment: [2]string{"/*", "*/"}, quotes: `"'`, longQuotes: []string{`"""`, `'''`}, argumentDepth: 1,
			syntax: []syntaxRow{
				{test, `test("|testWidgets("|blocTest`},
				{group, `group("`},
				{skips, `@Skip(|markTestSkipped(`},
				{skips | argument, `skip:`},
				{skips | focused | argument, `solo: true`},
				{nothing, `skip: false`},
			},
		},
	}
}

// These patterns for folders and files hold in any language, and are in lower case.
const (
	// thirdPartyFolders hold dependencies, build output or copies of the project.
	thirdPartyFolders = "node_modules vendor third_party site-packages .venv venv dist worktrees .worktrees"
	// ignoredFolders have no tests that the project runs.
	ignoredFolders = thirdPartyFolders + " testdata fixtures __fixtures__"

	// A file that is in one of testFolders, or has one of testNames, is a test or a test's helper.
	testFolders = "test tests __tests__ *.tests testdata test_data test-data __fixtures__ __snapshots__ __mocks__"
	testNames   = "test.* tests.* test_*.* test-*.sh *_test.* *_tests.* *.test.* *.spec.* *_spec.rb *_spec.lua *.bats *.t *.feature " +
		"*.snap *.ambr *.golden *.golden.* *.approved.* *.verified.* *.expected *.expected.*"
	// A file in one of dataFolders, or with one of dataNames, is test data unless it is source code.
	dataFolders = "fixture fixtures snapshots golden goldens expected cassettes spec e2e"
	dataNames   = "expected expected[._-]* golden[._-]*"
)

// packageSettings are the keys of a package.json that belong to a test runner.
const packageSettings = "jest mocha ava tap c8 nyc"
