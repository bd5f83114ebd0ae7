package evidence

import (
	"strings"
	"testing"
)

// samples want their tests' names, with "-" before a skipped one and "!" before a focused one.
var samples = []struct{ path, want, code string }{
	{"a_test.go", "TestA -TestB -TestC FuzzD TestE", `
func TestMain(m *testing.M) { m.Run() }
func TestA(t *testing.T) {
	const source = ` + "`\nfunc TestInAString(t *testing.T) {}`" + `
	reader.Skip(3)
}
func needDocker(t *testing.T) { t.Skip("no docker") }
func TestB(t *testing.T) { t.Skip() }
func TestC(t *testing.T) {
	if testing.Short() {
		t.Skipf("slow")
	}
}
// func TestCommentedOut(t *testing.T) {}
/*
func TestInABlock(t *testing.T) {}
*/
func FuzzD(f *testing.F) {}
func (s *Suite) TestE() {}`},
	{"b_test.go", "-TestA", "//go:build ignore\n\npackage b\n\nfunc TestA(t *testing.T) {}"},
	{"tests/test_a.py", "test_a -test_b -test_c -test_d test_e -test_f", `
@pytest.fixture(scope="module")
def test_client():
    pytest.skip("no server")

@pytest.mark.parametrize("n", [1])
async def test_a(
    n,
):
    """
def test_in_a_docstring():
    """
    def test_route(): pass

@pytest.mark.skipif(
    is_windows(), reason="it's slow")
@mock.patch("x")
def test_b(): pass

@unittest.skip("later")
class Old(TestCase):
    def test_c(self): pass
    def test_d(self): pass

class New(TestCase):
    def test_e(self): pass
# def test_commented(self): pass
    def test_f(self):
        self.skipTest("later")`},
	{"test_b.py", "-test_a", "pytestmark = pytest.mark.skip(reason='x')\ndef test_a(): pass"},
	{"src/a.test.ts", "a -b -c !d -e -f g -h i j", `
const glob = 'src/**/*.ts'
describe('one', () => {
  it('a', () => { expect(/x/.test('x')).toBe(true); model.fit("x") })
  it.skip("b", () => {})
  xit(` + "`c`" + `, () => {})
  test.only('d', () => {})
  // it('commented', () => {})
})
describe.skip('two', () => {
  it('e', () => {})
})
test('f', async ({ page }) => {
  test.skip(true, 'later')
})
it(
  'g',
  () => {})
test('h', { skip: true }, () => {})
describe('three', () => { it('i', () => {}); it('j', () => {}) })`},
	{"src/lib.rs", "a -b -c d", `
fn first<'a>(s: &'a str) -> char { '"' }
#[cfg(test)]
mod tests {
    #[test]
    fn a() {}
    #[test]
    #[ignore = "slow"]
    fn b() {}
    #[ignore]
    #[tokio::test(flavor = "multi_thread")]
    async fn c() {}
    #[test] #[should_panic(expected = "x")] fn d() {}
    fn helper() {}
}`},
	{"src/test/java/SumTest.java", "a -b -c testD -e", `
@TestInstance(PER_CLASS)
class SumTest {
    @Test void a() { assertThrows(Error.class, () -> f()); }
    @Test
    @Disabled("later")
    @DisplayName("b")
    public void b() throws Exception {}
    @Ignore @Test(timeout = 5) public void c() {}
    @Test
    public void testD() {}
    @Disabled
    class Inner {
        @ParameterizedTest
        @ValueSource(ints = {1, 2})
        void e(int n) {}
    }
}`},
	{"app/src/androidTest/Sum.kt", "adds up -b", "class Sum {\n    @Test\n    fun `adds up`() {}\n    @Ignore\n    @Test fun b() {}\n}"},
	{"App.Tests/Sum.cs", "A -B -C -D E -F", `
[TestFixture]
public class Sum
{
    [Fact]
    public void A()
    {
        var page = new Page { Skip = 5 };
    }
    [Fact(Skip = "later")]
    public async Task B() {}
    [Test, Ignore("later")]
    public void C() {}
    [Ignore]
    [TestMethod]
    public void D() {}
    [TestCase(1)]
    [TestCase(2)]
    public void E(int n) {}
    [Test]
    public void F()
    {
        Assert.Ignore();
    }
}`},
	{"spec/sum_spec.rb", "a -b -c !d -e -f -test_g", `
RSpec.describe Sum do
  it "a" do
    skip_count = 1
  end
  xit 'b' do
  end
  it "c" do
    skip
  end
  it "d", :focus do
  end
  it "e", skip: true do
  end
  xcontext "old" do
    it("f") { }
  end
=begin
  it "commented" do
=end
  def test_g
    skip "later"
  end
end`},
	{"tests/SumTest.php", "testA b c -testD -e", `<?php
final class SumTest extends TestCase
{
    public function testA(): void { $query->skip(1); }
    /**
     * @test
     */
    public function b(): void {}
    #[Test]
    public function c(): void {}
    public function testD(): void
    {
        $this->markTestSkipped('later');
    }
    /** @testdox helps */
    private function helper() {}
}
it('e', function () {
})->skip();`},
	{"Tests/SumTests/Sum.swift", "testA -testB c -d", `
final class Sum: XCTestCase {
    func testA() throws {}
    func testB() throws {
        throw XCTSkip("later")
    }
}
@Test("adds") func c() {}
@Test(.disabled("later"))
func d() {}`},
	{"test/sum_test.dart", "a -b -c", `
void main() {
  test('a', () {});
  testWidgets('b', (tester) async {
  }, skip: true);
  group('old', () {
    test('c', () {});
  }, skip: 'later');
}`},

	// The same words are a test's option in one place, and plain code in another.
	{"c_test.go", "TestA -TestB", `
func TestA(t *testing.T) { decoder.Skip() }
func newServer() TestServer {}
func (s *Suite) TestB() { s.T().Skip(why) }`},
	{"c.test.js", "a -b -c !d e -f test(name, () => {})", `
test('a', () => {
  useQuery(query, { skip: true }, [{ todo: 'x' }])
  const todo: Job = pending('job')
})
test('b', { timeout: 5, skip: isWindows }, () => {})
test(
  'c',
  { todo: 'later' },
  () => {})
test('d', { only: true }, () => {})
test('e', { skip: false }, () => {})
test('f', ({ skip }) => {
  skip()
})
test(name, () => {})`},
	{"src/test/java/CTest.java", "testA -c", `import org.junit.jupiter.api.Test;
class CTest {
    @Test
    void testA() { boolean enabled = false; }
    // @Test
    void testB() {}
    @Test(groups = "x", enabled = false)
    void c() {}
}`},
	{"App.Tests/C.cs", "A B -C", `
class C {
    [Fact]
    public void A() { var page = new Page { Skip = "5" }; }
    [Trait("a", "b"), Fact]
    public void B() {}
    [Fact(Skip = Reasons.Flaky)]
    public void C() {}
}`},
	{"spec/c_spec.rb", "a -b -c", `
it "a" do
  get :index, skip: "1"
  expect(job.state).to eq :pending
end
it "b" do
  skip # later
end
it "c", skip: "later" do
end`},
	{"test/c_test.dart", "a -b c", `
test('a', () {
  load(skip: true);
});
test('b', () {
}, skip: !kIsWeb);
test('c', () {}, skip: false);`},
}

func namesIn(path, code string) string {
	var names []string
	for _, c := range testLanguageOf(path).scan(plainText([]byte(code))) {
		names = append(names, map[role]string{skipped: "-", focused: "!"}[c.state]+c.name)
	}
	return strings.Join(names, " ")
}

func TestSpellings(t *testing.T) {
	for _, s := range samples {
		for _, code := range []string{s.code, "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(s.code)+"\n", "\n", "\r\n")} {
			if got := namesIn(s.path, code); got != s.want {
				t.Errorf("%s: got %q, want %q", s.path, got, s.want)
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	for i, s := range samples {
		f.Add(uint8(i), s.code)
	}
	f.Fuzz(func(t *testing.T, sample uint8, code string) {
		path := samples[int(sample)%len(samples)].path
		if flags := flagsOf(t, Work{Edits: []Edit{edit(path, code, ""), edit("moved/"+path, "", code)}, Before: files{}.tree(), Checks: []string{code}}); len(flags) > 0 && flags[0].Kind != CheckChanged {
			t.Errorf("moving a file raised %v", flags)
		}
	})
}
