// Converts for two cycles after start_s rises, then holds the result and interrupts for one cycle.
module converter(input clk, input rst, input start_s, input [7:0] level,
                 output intr_s, output reg [7:0] result);
  reg started;
  reg [1:0] left;
  assign intr_s = left == 1;
  always @(posedge clk) begin
    started <= !rst && start_s;
    if (rst) left <= 0;
    else if (left != 0) left <= left - 2'd1;
    else if (start_s && !started) left <= 3;
    if (rst) result <= 0;
    else if (left == 2) result <= level;
  end
endmodule
