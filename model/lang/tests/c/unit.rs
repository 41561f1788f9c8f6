//! C as a design sees it.

use tenon_core::program::{Event, Program};
use tenon_core::term::Value;
use tenon_lang::c::{Direction, Entry, Passing, Shape};

use crate::support::{Files, interpreter};

const METER: &str = "
#include <stdint.h>
#define LIMIT (2 * (uint8_t)300)
#define GAIN 0.5f
#define NAME \"meter\"
typedef enum { OFF, ON } Mode;
struct reading { uint8_t level : 4; _Bool fresh; };
static int32_t total = 10;
const int16_t offsets[2] = {1, -2};
/*@ requires small: step <= LIMIT; */
int add(int step, const int8_t *samples, struct reading *reading) {
    //@ cost 3..4;
    total += step + samples[1] + offsets[1];
    reading->level++;
    return total;
}
static void idle(void) {}
";

#[test]
fn reflection() {
    let unit = Files::new(&[METER]).unit();
    let constants: Vec<_> =
        unit.constants().iter().map(|it| format!("{} {}", it.name, it.value)).collect();
    assert_eq!(constants, ["OFF 0", "ON 1", "LIMIT 88", "GAIN 0.5"]);
    let globals: Vec<_> = unit.globals().into_iter().map(|it| (it.name, it.constant)).collect();
    assert_eq!(globals, [("total".into(), false), ("offsets".into(), true)]);
    let level = Shape::Integer { min: 0.into(), max: 15.into() };
    let reading = Shape::Record(vec![("level".into(), level), ("fresh".into(), Shape::Bool)]);
    assert!(unit.types().contains(&("reading".into(), reading)));
    let [add, idle] = &unit.functions()[..] else { panic!("two functions") };
    assert!(!add.private && idle.private && idle.result.is_none());
    let passing: Vec<_> = add.parameters.iter().map(|it| it.passing).collect();
    assert_eq!(passing, [Passing::Value, Passing::ConstPointer, Passing::Pointer]);
    assert_eq!(
        (&*add.contract[0].label, &*add.contract[0].text),
        ("small", "step <= (2 * (uint8_t)300)")
    );
}

#[test]
fn a_wrapper_passes_its_ports_and_keeps_the_state() {
    let mut program = Program::default();
    let add = Entry {
        function: "add".into(),
        lengths: vec![("samples".into(), 2)],
        in_out: vec!["reading".into()],
    };
    let idle = Entry { function: "idle".into(), ..Entry::default() };
    let lowered = Files::new(&[METER]).unit().lower(&mut program, &[add, idle]).unwrap();
    let [add, idle] = &lowered.entries[..] else { panic!("two entries") };
    assert!(add.has_cost && !idle.has_cost);
    let directions: Vec<_> = add.ports.iter().map(|it| it.direction).collect();
    assert_eq!(
        directions,
        [Direction::Input, Direction::Input, Direction::InOut, Direction::Output]
    );
    assert_eq!(lowered.state, lowered.globals[0].vars);

    let now = program.terms.var(program.clock);
    let mut run = interpreter(&program, &[add.procedure]);
    run.run(lowered.initialise).unwrap();
    run.set(add.ports[0].vars[0], Value::bits(32, 80));
    run.set(add.ports[1].vars[1], Value::bits(8, -7));
    run.set(add.ports[2].vars[0], Value::bits(4, 15));
    (0..2).try_for_each(|_| run.run(add.procedure)).unwrap();
    let outputs = add.ports[2..].iter().flat_map(|it| it.data.leaves()).chain([now]);
    assert_eq!(
        outputs.map(|it| run.value(it).to_string()).collect::<Vec<_>>(),
        ["1", "false", "152", "6"]
    );
    let first = run.trace.steps.iter().find(|it| it.event == Event::Line).unwrap();
    assert_eq!((&*first.values[0].name, &*first.values[0].value), ("total", "81"));
}
