// Transmits while d_rdy is high, and interrupts for one cycle once a packet has gone.
module radio(input clk, input rst, input d_rdy, output reg flag, output intr_n);
  reg [1:0] left;
  assign intr_n = left == 1;
  always @(posedge clk) begin
    flag <= !rst && d_rdy;
    if (rst) left <= 0;
    else if (left != 0) left <= left - 2'd1;
    else if (d_rdy && !flag) left <= 2;
  end
endmodule
