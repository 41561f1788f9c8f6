// Pulses once in every PERIOD cycles.
module timer #(parameter PERIOD = 4) (input clk, input rst, output tick);
  reg [7:0] count;
  assign tick = count == PERIOD - 1;
  always @(posedge clk) count <= rst || tick ? 8'd0 : count + 8'd1;
endmodule
