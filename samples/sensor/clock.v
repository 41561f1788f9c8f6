// Asks for a reading in every fourth cycle.
module clock(input clk, input rst, output intr_c);
  reg [1:0] count;
  assign intr_c = count == 3;
  always @(posedge clk) count <= rst ? 2'd0 : count + 2'd1;
endmodule
