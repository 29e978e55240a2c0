package dev.strum.node.security;

import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import dev.strum.columns.UserException;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** Some addresses, written as {@code 10.2.0.0/16} or as one address. */
public final class AddressRange {
  private final InetAddress first;
  private final IpSubnetFilterRule rule;

  private AddressRange(InetAddress first, int prefixBits) {
    this.first = first;
    rule = new IpSubnetFilterRule(first, prefixBits, IpFilterRuleType.ACCEPT);
  }

  public static AddressRange parse(String text) {
    try {
      List<String> parts = Splitter.on('/').limit(2).splitToList(text);
      InetAddress first = InetAddresses.forString(parts.get(0));
      int allBits = first.getAddress().length * Byte.SIZE;
      return new AddressRange(first, parts.size() == 1 ? allBits : Integer.parseInt(parts.get(1)));
    } catch (IllegalArgumentException malformed) {
      throw new UserException(
          UserException.Category.BAD_OPTION,
          "'%s' is not a range of addresses, such as 10.2.0.0/16".formatted(text));
    }
  }

  public boolean contains(InetSocketAddress peer) {
    return peer.getAddress().getClass() == first.getClass() && rule.matches(peer);
  }
}
