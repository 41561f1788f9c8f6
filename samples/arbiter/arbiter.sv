// Grants a bus to one client in each cycle, and serves those that wait in turn.
module arbiter #(parameter CLIENTS = 4) (
    input                    clk,
    input                    rst,
    input      [CLIENTS-1:0] request,
    output reg [CLIENTS-1:0] grant
);
  // The clients after the last winner. They go first.
  reg  [CLIENTS-1:0] ahead;
  wire [CLIENTS-1:0] candidates = |(request & ahead) ? request & ahead : request;
  wire [CLIENTS-1:0] winner = candidates & -candidates;

  always @(posedge clk)
    if (rst) begin
      grant <= 0;
      ahead <= 0;
    end else begin
      grant <= winner;
      if (|winner) ahead <= ~(winner | (winner - 1'b1));
    end

  `include "checks.svh"
endmodule
