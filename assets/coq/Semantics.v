(** What a network of state machines means. To believe a certificate, read this file, Model.v and
    the statement of the theorem; Coq checks all the rest. *)

From Coq Require Export BinInt List Bool.
Export ListNotations.
Global Open Scope Z_scope.

(** Parts, places, variables and ports are numbered. *)
Definition name := positive.
Bind Scope positive_scope with name.

Definition among (x : name) (xs : list name) : bool := existsb (Pos.eqb x) xs.

Fixpoint lookup {A} (x : name) (table : list (name * A)) : option A :=
  match table with
  | [] => None
  | (y, a) :: rest => if Pos.eqb x y then Some a else lookup x rest
  end.

Definition lookup_or {A} (default : A) x table : A :=
  match lookup x table with Some a => a | None => default end.

(** * Expressions. Integers are mathematical; 0 is false, and any other number is true. *)

Inductive operator :=
  Plus | Minus | Times | Quotient | Remainder | BitAnd | BitOr | BitXor | Less | AtMost | Equal.

Inductive expr (V : Type) :=
| Num (z : Z)
| Marked (place : V)
| Value (variable : V)
| Any (k : name) (* any integer, chosen anew each time that an effect or a transfer runs *)
| Op (o : operator) (a b : expr V)
| If (c a b : expr V).
Arguments Num {V}. Arguments Marked {V}. Arguments Value {V}.
Arguments Any {V}. Arguments Op {V}. Arguments If {V}.

Definition Not {V} (a : expr V) := If a (Num 0) (Num 1).
Definition All {V} : list (expr V) -> expr V := fold_right (fun a b => If a b (Num 0)) (Num 1).
Definition Either {V} : list (expr V) -> expr V := fold_right (fun a b => If a (Num 1) b) (Num 0).

Definition apply (o : operator) (a b : Z) : Z :=
  match o with
  | Plus => a + b | Minus => a - b | Times => a * b
  | Quotient => Z.quot a b | Remainder => Z.rem a b
  | BitAnd => Z.land a b | BitOr => Z.lor a b | BitXor => Z.lxor a b
  | Less => Z.b2z (a <? b) | AtMost => Z.b2z (a <=? b) | Equal => Z.b2z (a =? b)
  end.

Definition truth (z : Z) : bool := negb (z =? 0).

Record store V := Store { marked : V -> bool; value : V -> Z }.
Arguments Store {V}. Arguments marked {V}. Arguments value {V}.

Fixpoint eval {V} (any : name -> Z) (s : store V) (e : expr V) : Z :=
  match e with
  | Num z => z
  | Marked place => Z.b2z (marked s place)
  | Value variable => value s variable
  | Any k => any k
  | Op o a b => apply o (eval any s a) (eval any s b)
  | If c a b => if truth (eval any s c) then eval any s a else eval any s b
  end.

Definition test {V} (s : store V) (e : expr V) : bool := truth (eval (fun _ => 0) s e).

(** Sets some variables all at once, to expressions over [source]. *)
Definition assign {V} any (source : store V) (sets : list (name * expr V)) (old : name -> Z) x : Z :=
  match lookup x sets with Some e => eval any source e | None => old x end.

(** * A part is a 1-safe net with data. *)

Definition local := store name.

Record move := Move {
  from : list name; to : list name; guard : expr name; effect : list (name * expr name) }.

Record behaviour := Behaviour {
  initial : move;
  moves : list (name * move); (* each with its port *)
  internal : list move }.

Definition can (l : local) (m : move) : bool := forallb (marked l) (from m) && test l (guard m).

Definition make any (l : local) (m : move) : local :=
  Store (fun place => among place (to m) || negb (among place (from m)) && marked l place)
        (assign any l (effect m) (value l)).

(** Internal moves are made, in any order, until none is possible. *)
Inductive Settles (b : behaviour) (l : local) : local -> Prop :=
| settled : existsb (can l) (internal b) = false -> Settles b l l
| settling m any l' :
    In m (internal b) -> can l m = true -> Settles b (make any l m) l' -> Settles b l l'.

(** * An action joins parts. Outside its part, a place or variable is a pair (part, name). *)

(** An optional role is a receiver of a broadcast: it goes along if it can. *)
Record role := Role { optional : bool; ports : list name }.
Definition Must := Role false.
Definition May := Role true.

Record action := Action {
  roles : list (name * role); (* by part *)
  provided : expr (name * name);
  unless : expr (name * name); (* where priorities or maximal progress hide the action *)
  transfer : list (name * list (name * expr (name * name))) (* by part *) }.

Record network := Network { parts : list (name * behaviour); actions : list action }.

Definition state := name -> local.

Definition whole (s : state) : store (name * name) :=
  Store (fun '(p, place) => marked (s p) place) (fun '(p, variable) => value (s p) variable).

Definition blank : local := Store (fun _ => false) (fun _ => 0).

Definition offered (b : behaviour) (r : role) : list move :=
  map snd (filter (fun '(port, _) => among port (ports r)) (moves b)).

Definition ready b r (l : local) : bool := existsb (can l) (offered b r).

(** Part [p] once the transfer of [a] has run. *)
Definition received any (s : state) (a : action) (p : name) : local :=
  Store (marked (s p)) (assign any (whole s) (lookup_or [] p (transfer a)) (value (s p))).

(** A move is picked [before] the transfer, and made after it. *)
Inductive Plays b r (before transferred : local) : local -> Prop :=
| moving m any : In m (offered b r) -> can before m = true ->
    Plays b r before transferred (make any transferred m)
| staying : ready b r before = false -> Plays b r before transferred transferred.

Section Runs.
  Variable N : network.

  Definition part (p : name) : behaviour :=
    lookup_or (Behaviour (Move [] [] (Num 1) []) [] []) p (parts N).

  Definition enabled (s : state) (a : action) : bool :=
    test (whole s) (provided a) && negb (test (whole s) (unless a))
    && forallb (fun '(p, r) => optional r || ready (part p) r (s p)) (roles a).

  Definition Initial (s : state) : Prop :=
    forall p, exists any, Settles (part p) (make any blank (initial (part p))) (s p).

  Definition Follows any (s : state) (a : action) (p : name) (l' : local) : Prop :=
    match lookup p (roles a) with
    | Some r => exists l, Plays (part p) r (s p) (received any s a p) l /\ Settles (part p) l l'
    | None => l' = received any s a p
    end.

  Definition Step (s s' : state) : Prop :=
    exists a any, In a (actions N) /\ enabled s a = true /\ forall p, Follows any s a p (s' p).

  Inductive Reachable : state -> Prop :=
  | at_first s : Initial s -> Reachable s
  | by_step s s' : Reachable s -> Step s s' -> Reachable s'.

  Definition Enabled (s : state) : Prop := exists s', Step s s'.

  (** Every action is disabled. *)
  Definition DIS (s : state) : Prop := forall a, In a (actions N) -> enabled s a = false.
End Runs.
